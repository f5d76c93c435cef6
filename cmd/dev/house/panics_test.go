// Package house tests the source for the rules of the house that no linter knows.
package house

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
)

// exempt is the code that never runs in the server, and rescue itself.
var exempt = []string{"cmd/cli/client", "cmd/verbs/demo", "cmd/dev", "term/rescue"}

// recovers are the files that have more to do about a panic than to log it.
var recovers = []string{"rules/yamlfile/yamlfile.go", "tui/run.go", "tui/screen/screen.go"}

func TestEveryGoroutineOfTheServerSurvivesAPanic(t *testing.T) {
	root, files := need.Root(), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && (slices.Contains(exempt, path) || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files++
		for node := range ast.Preorder(file) {
			if use := remedy(node); use != "" && (use != forRecover || !slices.Contains(recovers, path)) {
				t.Errorf("%s:%d: use %s", path, positions.Position(node.Pos()).Line, use)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

const forRecover = "rescue.Call"

// remedy says what to write in place of a node that goes round package rescue.
func remedy(node ast.Node) string {
	if _, bare := node.(*ast.GoStmt); bare {
		return "rescue.Go"
	}
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch name := types.ExprString(call.Fun); {
	case name == "recover":
		return forRecover
	case name == "time.AfterFunc":
		return "rescue.After"
	case name == "context.AfterFunc", strings.HasSuffix(name, ".Go") && len(call.Args) == 1:
		work := call.Args[len(call.Args)-1]
		if literal, ok := work.(*ast.FuncLit); ok && literal.Type.Results != nil { // for an errgroup, which needs the error
			for inner := range ast.Preorder(literal) {
				if name, ok := inner.(*ast.SelectorExpr); ok && types.ExprString(name) == "rescue.Call" {
					return ""
				}
			}
		}
		if !strings.HasPrefix(types.ExprString(work), "rescue.Func(") {
			return "rescue.Func around the function"
		}
	}
	return ""
}
