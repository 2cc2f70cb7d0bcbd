package released

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

const releasedNames = "testdata/names.txt"

var (
	source = flag.String("source", "", "the released source tree, to list its Go names again")

	ourType       = regexp.MustCompile(`shelfd/[\w/-]+\.\w+`)
	parameterName = regexp.MustCompile(`(\(|, )#?\w+ `) // The compiler names some results, such as #rv1.
)

func TestGoNamesAreKept(t *testing.T) {
	if *source != "" {
		lines := describeNames(loadObjects(t, *source), func(string) bool { return true })
		require.NoError(t, os.WriteFile(releasedNames, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	require.NoError(t, testrig.DependOnSource())
	text, err := os.ReadFile(releasedNames)
	require.NoError(t, err)
	released := strings.Split(strings.TrimSpace(string(text)), "\n")
	current := describeNames(loadObjects(t, testrig.Root()), func(name string) bool { return len(linesOf(name, released)) > 0 })
	for _, line := range released {
		if !slices.Contains(current, line) {
			name, _, _ := strings.Cut(line, " ")
			assert.Fail(t, "a released name is lost or changed", "was: %s\nnow: %q", line, linesOf(name, current))
		}
	}
}

func linesOf(name string, lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.HasPrefix(line, name+" ") })
}

// loadObjects gives what the public packages, and ours that they import, declare, by path and name.
func loadObjects(t *testing.T, root string) map[string]types.Object {
	command := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}",
		"./events/...", "./firmware-profiles/...", "./readers/...", "./store/...", "./web/...")
	command.Dir = root
	command.Stderr = os.Stderr
	listing, err := command.Output()
	require.NoError(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	objects := map[string]types.Object{}
	for path := range files {
		if !strings.HasPrefix(path, "shelfd/") {
			continue
		}
		pkg, err := loader.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			objects[path+"."+name] = pkg.Scope().Lookup(name)
		}
	}
	return objects
}

// describer writes a line for each thing that another module can use.
type describer struct {
	objects map[string]types.Object
	// names calls each type what its users do, so that it may move behind an alias.
	names map[types.Type]string
	lines []string
}

func describeNames(objects map[string]types.Object, wanted func(name string) bool) []string {
	d := describer{objects: objects, names: map[types.Type]string{}}
	public := map[string]types.Object{}
	for _, path := range slices.Sorted(maps.Keys(objects)) {
		object := objects[path]
		name := strings.TrimPrefix(path, "shelfd/")
		if !object.Exported() || strings.Contains(path, "/internal/") || !wanted(name) {
			continue
		}
		public[name] = object
		if _, isType := object.(*types.TypeName); isType && d.names[types.Unalias(object.Type())] == "" {
			d.names[types.Unalias(object.Type())] = name
		}
	}
	for name, object := range public {
		switch object := object.(type) {
		case *types.Const:
			d.add(name, "const %s = %s", d.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			d.add(name, "var %s", d.spell(object.Type()))
		case *types.Func:
			d.add(name, "%s", d.spell(object.Type()))
		case *types.TypeName:
			d.describeType(name, types.Unalias(object.Type()))
		}
	}
	slices.Sort(d.lines)
	return d.lines
}

func (d *describer) add(name, format string, args ...any) {
	d.lines = append(d.lines, name+" "+fmt.Sprintf(format, args...))
}

func (d *describer) describeType(name string, t types.Type) {
	if _, isStruct := t.Underlying().(*types.Struct); isStruct {
		d.add(name, "type struct")
		d.describeFields(name, t)
		if types.Comparable(t) {
			d.add(name, "is comparable")
		}
	} else {
		// An interface is one line, because a further method breaks its implementers.
		d.add(name, "type %s", d.spell(t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := "pointer method"
		if types.NewMethodSet(t).Lookup(nil, method.Obj().Name()) != nil {
			receiver = "method"
		}
		d.add(name+"."+method.Obj().Name(), "%s %s", receiver, d.spell(method.Type()))
	}
}

// describeFields includes the fields that an unexported embedded struct promotes.
func (d *describer) describeFields(name string, t types.Type) {
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct {
		return
	}
	for field := range fields.Fields() {
		switch {
		case field.Exported() && field.Embedded():
			d.add(name+"."+field.Name(), "embedded %s", d.spell(field.Type()))
		case field.Exported():
			d.add(name+"."+field.Name(), "field %s", d.spell(field.Type()))
		case field.Embedded():
			d.describeFields(name, field.Type())
		}
	}
}

// spell writes a type without its parameters' names, and with the public names of our types.
func (d *describer) spell(t types.Type) string {
	text := parameterName.ReplaceAllStringFunc(types.TypeString(t, nil), func(match string) string {
		if strings.HasSuffix(match, "chan ") {
			return match
		}
		return parameterName.ReplaceAllString(match, "$1")
	})
	return ourType.ReplaceAllStringFunc(text, func(path string) string {
		named := types.Unalias(d.objects[path].Type())
		if d.names[named] == "" {
			// Users cannot name this type, but they can reach its members.
			d.names[named] = "internal." + d.objects[path].Name()
			d.describeType(d.names[named], named)
		}
		return d.names[named]
	})
}
