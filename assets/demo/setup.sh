# Makes the shop's repository.
git init -q --template= -b main
# The user's own settings are out of reach, but not those of the system.
git config user.name Ragtime
git config user.email ragtime@localhost
git config commit.gpgsign false
git config core.autocrlf false
git config core.hooksPath /dev/null
git config core.excludesFile /dev/null
git config core.attributesFile /dev/null
git config merge.conflictStyle merge
git config color.ui false

echo '<a href="index.html">Home</a>' >menu.html
echo '<h1>The shop</h1>' >index.html
git add .
git commit -qm 'Open the shop'

# A shell that is opened in the demo has this home, and zsh would ask how to set it up.
: >"$HOME/.zshrc"
