# Sets the scene for docs/review.svg: a shop, some work on it in a worktree, and the review of that work.
set -e
mkdir -p ~/shop/src ~/shop/test ~/shop/.ragtime
cd ~/shop
git init -q -b main
cat >src/cart.js <<'END'
import { price } from "./catalog.js";

export function total(cart) {
  const lines = cart.items.map((item) => price(item.id) * item.count);
  const sum = lines.reduce((a, b) => a + b);
  return sum + shipping(sum);
}

function shipping(sum) {
  return sum >= 5000 ? 0 : 495;
}
END
cat >test/cart.test.js <<'END'
test("a small order pays for shipping", () => {
  expect(total({ items: [{ id: "mug", count: 1 }] })).toBe(1395);
});
END
echo 'land: {branch: main, check: npm test}' >.ragtime/team.yaml
git add .
git -c user.name=Ragtime -c user.email=ragtime@localhost commit -qm 'Open the shop'
rt trust

cat >~/work <<'END'
sed -e 's/a + b)/a + b, 0)/' -e 's/sum >= 5000/sum === 0 || &/' src/cart.js >edited
mv edited src/cart.js
cat >>test/cart.test.js <<'TEST'

test("an empty cart costs nothing", () => {
  expect(total({ items: [] })).toBe(0);
});
TEST
echo finished
exec cat
END
name=$(rt new --run "sh $HOME/work" "Fix the cart's total when it is empty")
rt sh wait "$name" --text finished
exec rt review "$name"
