package layout

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and overrides it
	os.Exit(m.Run())
}

var screen = Size{W: 81, H: 24}

// picture is a on the left, and b above c on the right.
func picture() *Node {
	root := Leaf("a")
	root.Split(screen, "a", "b", Cut{})
	root.Split(screen, "b", "c", Cut{Axis: Rows})
	return root
}

func wantTiles(t *testing.T, root *Node, want ...Tile) {
	t.Helper()
	if diff := cmp.Diff(want, root.Arrange(screen)); diff != "" {
		t.Fatal(diff)
	}
}

func TestSplitsHalveAPaneAndLeaveADivider(t *testing.T) {
	wantTiles(t, picture(), Tile{"a", Rect{0, 0, 40, 24}}, Tile{"b", Rect{41, 0, 40, 12}}, Tile{"c", Rect{41, 12, 40, 12}})
}

func TestASplitTakesTheLengthAndSideAskedFor(t *testing.T) {
	root := Leaf("a")
	root.Split(screen, "a", "b", Cut{Length: Length{20, false}, Before: true})
	root.Split(screen, "a", "c", Cut{Axis: Rows, Length: Length{25, true}, Full: true})
	wantTiles(t, root, Tile{"b", Rect{0, 0, 20, 18}}, Tile{"a", Rect{21, 0, 60, 18}}, Tile{"c", Rect{0, 18, 81, 6}})
	root.SetLength(screen, "a", Columns, Length{50, true})
	root.SetLength(screen, "b", Rows, Length{9, false})
	root.Reorder([]string{"a", "b", "c"})
	wantTiles(t, root, Tile{"a", Rect{0, 0, 40, 10}}, Tile{"b", Rect{41, 0, 40, 10}}, Tile{"c", Rect{0, 10, 81, 14}})
}

func TestAClosedPaneGivesItsSpaceToItsSibling(t *testing.T) {
	root := picture()
	root.Remove("b")
	wantTiles(t, root, Tile{"a", Rect{0, 0, 40, 24}}, Tile{"c", Rect{41, 0, 40, 24}})
}

func TestResizeMovesTheBorderTheWayTheArrowPoints(t *testing.T) {
	root := picture()
	root.Resize(screen, "c", Left, 5)
	root.Resize(screen, "b", Down, 2)
	root.Resize(screen, "a", Up, 3) // a has no such border
	wantTiles(t, root, Tile{"a", Rect{0, 0, 35, 24}}, Tile{"b", Rect{36, 0, 45, 14}}, Tile{"c", Rect{36, 14, 45, 10}})
}

func TestDraggingFollowsThePointerAndStopsAtTheLeastSize(t *testing.T) {
	root := picture()
	divider, _ := EdgeAt(root.Arrange(screen), 40, 20)
	title, _ := EdgeAt(root.Arrange(screen), 60, 12)
	root.Drag(screen, divider, 10, 3)
	root.Drag(screen, title, 0, 500)
	wantTiles(t, root, Tile{"a", Rect{0, 0, 10, 24}}, Tile{"b", Rect{11, 0, 70, 22}}, Tile{"c", Rect{11, 22, 70, 2}})
	if edge, found := EdgeAt(root.Arrange(screen), 5, 0); found {
		t.Errorf("the window's top row is the border %v", edge)
	}
}

func TestNeighboursWrapRoundTheWindow(t *testing.T) {
	for _, c := range []struct {
		from      string
		direction Direction
		want      []string
	}{
		{"a", Right, []string{"b", "c"}},
		{"a", Left, []string{"b", "c"}},
		{"a", Up, nil},
		{"b", Down, []string{"c"}},
		{"b", Up, []string{"c"}},
		{"c", Left, []string{"a"}},
	} {
		if got := picture().Neighbours(screen, c.from, c.direction); !slices.Equal(got, c.want) {
			t.Errorf("%s of %s: got %v, want %v", c.direction, c.from, got, c.want)
		}
	}
}

func TestEvenLayoutsDifferByAtMostOneCell(t *testing.T) {
	panes := []string{"a", "b", "c", "d", "e", "f", "g"}
	var widths, heights []int
	for i := range panes {
		widths = append(widths, EvenHorizontal.Build(panes).Arrange(screen)[i].Rect.W)
		heights = append(heights, EvenVertical.Build(panes).Arrange(screen)[i].Rect.H)
	}
	if slices.Max(widths)-slices.Min(widths) > 1 || slices.Max(heights)-slices.Min(heights) > 1 {
		t.Errorf("widths %v, heights %v", widths, heights)
	}
}

func TestAnyEditsLeaveTheWindowCoveredExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root, want, made, size := Leaf("0"), []string{"0"}, 0, screen
		pane := func() string { return rapid.SampledFrom(want).Draw(t, "pane") }
		axis := func() Axis { return Axis(rapid.IntRange(0, 1).Draw(t, "axis")) }
		cells := func() int { return rapid.IntRange(1, 120).Draw(t, "cells") }
		t.Repeat(map[string]func(*rapid.T){
			"split": func(*rapid.T) {
				made++
				target := pane()
				cut := Cut{
					Axis: axis(), Before: rapid.Bool().Draw(t, "before"), Full: rapid.Bool().Draw(t, "full"),
					Length: Length{rapid.IntRange(0, 100).Draw(t, "length"), rapid.Bool().Draw(t, "percent")},
				}
				root.Split(size, target, strconv.Itoa(made), cut)
				before, after := slices.Index(want, target), slices.Index(want, target)+1
				if cut.Full {
					before, after = 0, len(want)
				}
				want = slices.Insert(want, map[bool]int{true: before, false: after}[cut.Before], strconv.Itoa(made))
			},
			"length": func(*rapid.T) { root.SetLength(size, pane(), axis(), Length{N: cells()}) },
			"remove": func(*rapid.T) {
				gone := pane()
				if root.Remove(gone); len(want) > 1 {
					want = slices.DeleteFunc(want, func(p string) bool { return p == gone })
				}
			},
			"resize": func(t *rapid.T) {
				root.Resize(size, pane(), rapid.SampledFrom([]Direction{Left, Right, Up, Down}).Draw(t, "direction"), cells())
			},
			"drag":   func(*rapid.T) { root.Drag(size, Edge{pane(), axis()}, cells()-10, cells()-10) },
			"preset": func(t *rapid.T) { root = rapid.SampledFrom(Presets()).Draw(t, "preset").Build(want) },
			"window": func(*rapid.T) { size = Size{cells(), cells()} },
			"": func(t *rapid.T) {
				if !slices.Equal(root.Panes(), want) {
					t.Fatalf("panes are %v, want %v", root.Panes(), want)
				}
				checkCover(t, root, size)
				checkStored(t, root, size)
			},
		})
	})
}

// checkCover requires each cell to be in one pane, or in the divider after one.
func checkCover(t *rapid.T, root *Node, size Size) {
	bounds := root.bounds(size)
	if root.Fits(size) != (bounds == Rect{W: size.W, H: size.H}) {
		t.Fatalf("Fits is %v, but it takes %v of %v", root.Fits(size), bounds, size)
	}
	owners := make([]int, (bounds.W+1)*bounds.H)
	for _, tile := range root.Arrange(size) {
		r := tile.Rect
		if r.W < minWidth || r.H < minHeight || r.X+r.W > bounds.W {
			t.Fatalf("bad tile %v in %v", tile, bounds)
		}
		for y := r.Y; y < r.Y+r.H; y++ {
			for x := r.X; x <= r.X+r.W; x++ {
				owners[y*(bounds.W+1)+x]++
			}
		}
	}
	if slices.Min(owners) != 1 || slices.Max(owners) != 1 {
		t.Fatalf("tiles %v do not cover %v once", root.Arrange(size), bounds)
	}
}

func checkStored(t *rapid.T, root *Node, size Size) {
	data, err := json.Marshal(root)
	var back Node
	if err != nil || json.Unmarshal(data, &back) != nil || !slices.Equal(back.Arrange(size), root.Arrange(size)) {
		t.Fatalf("%s does not come back the same: %v", data, err)
	}
}
