// Package yamlfile reads the YAML files that people write: rules, the team file and the settings.
// Every mistake comes back as file:line: cause, and an unknown key suggests the right one.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"syscall"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that is accepted.
const MaxSize = 1 << 20

// Error is a mistake in a file.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// File is a parsed document that remembers where its parts stand.
type File struct {
	Name string
	// Text is the content as UTF-8 with LF line ends and no BOM.
	Text string
	root ast.Node // nil when the file holds nothing
}

// Read returns a regular file's bytes, at most one more than MaxSize, for Parse to judge.
func Read(path string) ([]byte, error) {
	// Merely opening a device can act, and a file of /proc, which has no size, can block a read.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() == 0:
		return []byte{}, nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO by now
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Text returns a file's content as UTF-8 with LF line ends and no BOM.
func Text(name string, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", &Error{name, 1, "the file is larger than the limit of 1 MiB"}
	}
	return Decode(name, data)
}

// Decode is Text with no limit on the size.
func Decode(name string, data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return "", &Error{name, 1 + bytes.Count(text, []byte("\n")), "this is not UTF-8: save the file as UTF-8"}
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// Parse reads one document. name appears in errors, which are of type *Error.
func Parse(name string, data []byte) (*File, error) { return ParseWithin(name, data, MaxSize) }

// ParseWithin is Parse with a lower limit on what aliases may make of the document.
func ParseWithin(name string, data []byte, maxSize int) (_ *File, err error) {
	f := &File{Name: name}
	defer f.catch(&err)
	if f.Text, err = Text(name, data); err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(f.Text)
	if err := cmp.Or(f.checkNesting(tokens), f.checkComments(tokens), f.checkTags(tokens)); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, f.explain(err)
	}
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if f.root != nil {
			return nil, f.errorAt(lineOf(doc.Body), "a second document starts here: give it a file of its own")
		}
		f.root = doc.Body
	}
	return f, f.checkAliases(maxSize)
}

// Decode fills the struct that target points to, by its `yaml` tags, keeping the values of absent keys.
func (f *File) Decode(target any) (err error) {
	defer f.catch(&err)
	if f.root == nil || f.root.Type() == ast.NullType {
		return nil
	}
	if err := f.checkShape(f.root, reflect.TypeOf(target), "the file"); err != nil {
		return err
	}
	if err := yaml.NodeToValue(f.root, target, yaml.DisallowUnknownField()); err != nil {
		return f.explain(err)
	}
	return nil
}

// DecodeAt is Decode for the part at a path; see Line. Decode must have checked the whole file.
func (f *File) DecodeAt(target any, path ...string) (err error) {
	defer f.catch(&err)
	node, _ := f.find(path)
	if node == nil || node.Type() == ast.NullType {
		return nil
	}
	decoder := yaml.NewDecoder(strings.NewReader(""))
	var whole any // read for its anchors
	if err := errors.Join(decoder.DecodeFromNode(f.root, &whole), decoder.DecodeFromNode(node, target)); err != nil {
		return f.explain(err)
	}
	return nil
}

// Errorf reports a mistake at a path; see Line.
func (f *File) Errorf(path []string, format string, args ...any) *Error {
	return f.errorAt(f.Line(path...), format, args...)
}

func (f *File) errorAt(line int, format string, args ...any) *Error {
	cause := fmt.Sprintf(format, args...)
	if lines := strings.SplitN(f.Text, "\n", line+1); line > 0 && line <= len(lines) && strings.Contains(lines[line-1], "\u00a0") {
		cause += " (this line has a no-break space, as text from a web page may: type a plain one)"
	}
	return &Error{File: f.Name, Line: line, Cause: cause}
}

func (f *File) explain(err error) *Error {
	var located yaml.Error
	if !errors.As(err, &located) || located.GetToken() == nil {
		return f.errorAt(1, "%v", err)
	}
	line, cause := located.GetToken().Position.Line, located.GetMessage()
	var mismatch *yaml.TypeError
	if errors.As(err, &mismatch) {
		cause = fmt.Sprintf("expected %s, found %q", describe(mismatch.DstType), mismatch.Token.Value)
	}
	if strings.HasSuffix(cause, "where sequence is expected") {
		cause = "expected a list, as in [a, b]"
	}
	if strings.Contains(cause, "'\t'") {
		cause = "a tab is used to indent: YAML needs spaces"
	}
	if strings.Contains(cause, "flow map content") {
		cause = "a { is not closed, or starts text that needs quotes"
	}
	if strings.Contains(cause, "mapping value is not allowed") || strings.Contains(cause, "reserved character") || strings.Contains(cause, "alias") {
		cause += `; text with ": " in it, or that starts with a mark such as @, * or ` + "`, needs quotes"
	}
	return f.errorAt(line, "%s", cause)
}

// catch reports a panic of the YAML library, which some malformed documents cause, as a mistake in the file.
func (f *File) catch(err *error) {
	if recover() != nil {
		*err = f.errorAt(1, "this is not valid YAML")
	}
}
