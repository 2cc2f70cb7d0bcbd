package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// origin remembers where each key stands in the file, for error messages.
type origin struct {
	path string
	// lines is keyed by a dotted path in which a list's entries count from 1: reader.2.url.
	lines map[string]int
	// unquoted is a length of time written as a bare number, which the decoder refuses without a position.
	unquoted string
}

func readOrigin(path string, text []byte) origin {
	s := origin{path: path, lines: map[string]int{}}
	entries, table := map[string]int{}, ""
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var parts []string
		var line int
		for keys := expression.Key(); keys.Next(); {
			parts, line = append(parts, strings.ToLower(string(keys.Node().Data))), parser.Shape(keys.Node().Raw).Start.Line
		}
		key := strings.Join(parts, ".")
		switch expression.Kind {
		case unstable.ArrayTable:
			entries[key]++
			key = fmt.Sprintf("%s.%d", key, entries[key])
			table = key + "."
		case unstable.Table:
			table = key + "."
		default:
			key = table + key
			isDuration := typeAt(strings.Split(entryNumber.ReplaceAllString(key, ""), ".")) == reflect.TypeFor[Duration]()
			if isDuration && expression.Value().Kind != unstable.String && s.unquoted == "" {
				s.unquoted = key
			}
		}
		s.lines[key] = line
	}
	return s
}

var entryNumber = regexp.MustCompile(`\.\d+\b`)

// errorAt points at a key, or at its table if the key is not written.
func (s origin) errorAt(path, text string) error {
	line := s.lines[path]
	for above := path; line == 0 && strings.Contains(above, "."); {
		above = above[:strings.LastIndex(above, ".")]
		line = s.lines[above]
	}
	return s.errorOnLine(max(line, 1), entryNumber.ReplaceAllString(path, ""), text)
}

func (s origin) errorOnLine(line int, key, text string) error {
	if key != "" {
		text = key + ": " + text
	}
	return fmt.Errorf("%s:%d: %s", s.path, line, text)
}

// explain rewords the decoder's error for someone who has never seen Go.
func (s origin) explain(file []byte, err error) error {
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return s.errorOnLine(line, strings.Join(key, "."), "unknown key; "+suggest(key))
	}
	var wrong *toml.DecodeError
	if !errors.As(err, &wrong) {
		if s.unquoted != "" {
			return s.errorAt(s.unquoted, err.Error())
		}
		return fmt.Errorf("%s: %w", s.path, err)
	}
	line, _ := wrong.Position()
	key, text := s.keyOn(file, line), strings.TrimPrefix(wrong.Error(), "toml: ")
	if kind := typeAt(strings.Split(key, ".")); kind != nil && strings.HasPrefix(text, "cannot ") {
		text = "wrong kind of value; write " + describe(key, kind)
	} else if !strings.Contains(text, "; ") {
		text += `; write each key once, as key = "text", key = 12 or key = true, with straight quotes`
	}
	return s.errorOnLine(line, key, text)
}

func (s origin) keyOn(file []byte, line int) string {
	for path, at := range s.lines {
		if at == line {
			return entryNumber.ReplaceAllString(path, "")
		}
	}
	// The parser stops short of a line with a syntax error.
	if lines := strings.Split(string(file), "\n"); line >= 1 && line <= len(lines) {
		return strings.TrimSpace(strings.TrimSuffix(assignment.FindString(lines[line-1]), "="))
	}
	return ""
}

var assignment = regexp.MustCompile(`^\s*[\w.-]+\s*=`)

func describe(key string, kind reflect.Type) string {
	switch {
	case kind == reflect.TypeFor[Duration]():
		return `a length of time in quotes, such as "30s"`
	case kind.Kind() == reflect.String:
		return "text in quotes"
	case kind.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case kind.Kind() == reflect.Struct:
		return "a table headed [" + key + "]"
	case kind.Kind() == reflect.Slice && kind.Elem().Kind() == reflect.Struct:
		return "one table for each, headed [[" + key + "]]"
	case kind.Kind() == reflect.Slice:
		return `a list, such as ["a", "b"]`
	}
	return "a number, without quotes"
}

// suggest names the key that was probably meant, or all that the table has.
func suggest(key []string) string {
	const likelyTypo = 2
	table, name := key[:len(key)-1], key[len(key)-1]
	if len(table) > 0 && typeAt([]string{name}) != nil {
		return "it belongs at the top level, so move it above the first [table]"
	}
	kind := typeAt(table)
	if kind == nil {
		return suggest(table)
	}
	var known []string
	for _, field := range tomlFields(kind) {
		if levenshtein.ComputeDistance(name, tomlName(field)) <= likelyTypo {
			return fmt.Sprintf("did you mean %q?", tomlName(field))
		}
		known = append(known, tomlName(field))
	}
	return "remove it, or use one of " + strings.Join(known, ", ")
}

// typeAt gives the type of the setting at a path, or nil if there is none.
func typeAt(path []string) reflect.Type {
	kind := reflect.TypeFor[Config]()
	for _, name := range path {
		fields := tomlFields(kind)
		at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return tomlName(field) == name })
		if at < 0 {
			return nil
		}
		kind = fields[at].Type
	}
	return kind
}

// tomlFields lists the keys of a table, or of each table of a list.
func tomlFields(kind reflect.Type) []reflect.StructField {
	if kind.Kind() == reflect.Slice {
		kind = kind.Elem()
	}
	if kind.Kind() != reflect.Struct {
		return nil
	}
	return slices.DeleteFunc(reflect.VisibleFields(kind), func(field reflect.StructField) bool { return tomlName(field) == "" })
}

func tomlName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return strings.TrimPrefix(name, "-")
}
