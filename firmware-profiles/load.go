package profiles

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shelfd/internal/plumbing/tomlkey"
)

const (
	maxFileBytes = 256 << 10
	maxExtends   = 8
)

//go:embed *.toml
var embedded embed.FS

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Set is the profiles that are known, by name.
type Set struct {
	byName map[string]*Profile
	broken map[string]error
}

type source struct {
	path    string
	text    []byte
	builtIn bool
}

// Load reads the built-in profiles and every *.toml file in dir, which may be
// empty or absent. The set is usable even with an error: a broken file costs
// only its own profile.
func Load(dir string) (*Set, error) {
	set := &Set{byName: map[string]*Profile{}, broken: map[string]error{}}
	sources := map[string]source{}
	problems := []error{set.gather(sources, embedded, "")}
	if dir != "" {
		problems = append(problems, set.gather(sources, os.DirFS(dir), dir))
	}
	for name, file := range sources {
		profile := &Profile{Name: name, BuiltIn: file.builtIn}
		err := decode(profile, sources, name, 0)
		if err == nil {
			if err = profile.validate(); err != nil {
				err = fmt.Errorf("%s: %w", file.path, err)
			}
		}
		if err != nil {
			set.broken[name] = err
			continue
		}
		set.byName[name] = profile
	}
	for _, name := range slices.Sorted(maps.Keys(set.broken)) {
		problems = append(problems, set.broken[name])
	}
	return set, errors.Join(problems...)
}

// Get returns the named profile, or an error that says why there is none.
func (s *Set) Get(name string) (*Profile, error) {
	if profile, ok := s.byName[name]; ok {
		return profile, nil
	}
	if err, ok := s.broken[name]; ok {
		return nil, err
	}
	names := strings.Join(slices.Sorted(maps.Keys(s.byName)), ", ")
	return nil, fmt.Errorf("no profile is called %q: choose one of %s", name, names)
}

// All returns every profile, ordered by name.
func (s *Set) All() []*Profile {
	return slices.SortedFunc(maps.Values(s.byName), func(a, b *Profile) int { return strings.Compare(a.Name, b.Name) })
}

func (s *Set) gather(sources map[string]source, files fs.FS, dir string) error {
	entries, err := fs.ReadDir(files, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read the profiles in %s: %w", dir, err)
	}
	for _, entry := range entries {
		name, isTOML := strings.CutSuffix(entry.Name(), ".toml")
		if !isTOML || entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := readFile(files, entry.Name())
		switch _, taken := sources[name]; {
		case taken:
			s.broken[name] = fmt.Errorf("%s: a built-in profile has this name: rename the file, and write extends = %q in it",
				path, name)
		case !validName.MatchString(name):
			s.broken[name] = fmt.Errorf("%s: rename the file using only letters, digits, dots and dashes", path)
		case err != nil:
			s.broken[name] = fmt.Errorf("%s: %w", path, err)
		default:
			sources[name] = source{path: path, text: text, builtIn: dir == ""}
		}
	}
	return nil
}

func readFile(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("a profile may hold at most %d KiB", maxFileBytes>>10)
	}
	// Windows editors start a file with a byte order mark.
	return bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), err
}

// decode lays the named file over whatever it extends.
func decode(into *Profile, sources map[string]source, name string, depth int) error {
	file := sources[name]
	var own Profile
	if err := parse(&own, file); err != nil {
		return err
	}
	if own.Extends != "" {
		if _, ok := sources[own.Extends]; !ok {
			return fmt.Errorf("%s: extends names %q, and there is no such profile", file.path, own.Extends)
		}
		if depth == maxExtends {
			return fmt.Errorf("%s: extends goes in a circle or more than %d deep", file.path, maxExtends)
		}
		if err := decode(into, sources, own.Extends, depth+1); err != nil {
			return err
		}
	}
	return parse(into, file)
}

func parse(into *Profile, file source) error {
	err := toml.NewDecoder(bytes.NewReader(file.text)).DisallowUnknownFields().Decode(into)
	var unknown *toml.StrictMissingError
	var wrong *toml.DecodeError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &unknown):
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: unknown key %q: correct or remove it (docs/profiles.md lists the keys)",
			file.path, line, strings.Join(first.Key(), "."))
	case errors.As(err, &wrong):
		line, _ := wrong.Position()
		return fmt.Errorf("%s:%d: %s", file.path, line, explain(wrong))
	}
	return fmt.Errorf("%s: %w", file.path, err)
}

// explain leaves out the Go types that the decoder names when a value is of the wrong kind.
func explain(wrong *toml.DecodeError) string {
	text := strings.TrimPrefix(wrong.Error(), "toml: ")
	if !strings.HasPrefix(text, "cannot ") {
		return text
	}
	key := strings.Join(wrong.Key(), ".")
	kind := tomlkey.TypeAt(reflect.TypeFor[Profile](), wrong.Key())
	if key == "" || kind == nil {
		return "wrong kind of value: docs/profiles.md says what each key takes"
	}
	return key + ": wrong kind of value: write " + tomlkey.Describe(key, kind)
}
