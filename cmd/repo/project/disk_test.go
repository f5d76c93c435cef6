package project

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// foldingDisk takes a name in any letter case.
type foldingDisk struct{ files fstest.MapFS }

func (d foldingDisk) Open(name string) (fs.File, error) {
	for path := range d.files {
		if len(path) >= len(name) && strings.EqualFold(path[:len(name)], name) {
			name = path[:len(name)]
		}
	}
	return d.files.Open(name)
}

func TestAPathIsSpelledAsOnTheDisk(t *testing.T) {
	if got := asSpelled(foldingDisk{fstest.MapFS{"Users/ann/2024/Shop/file": {}}}, "/users/ANN/2024/shop"); got != "/Users/ann/2024/Shop" {
		t.Errorf("on a disk that folds case, it is %s", got)
	}
	if got := asSpelled(fstest.MapFS{"SHOP/file": {}, "shop/file": {}}, "/shop"); got != "/shop" {
		t.Errorf("on a disk that has both, it is %s", got)
	}
}
