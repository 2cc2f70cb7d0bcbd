// Package tomlkey tells what a TOML file's keys may hold, in words for someone who has never seen Go.
package tomlkey

import (
	"reflect"
	"slices"
	"strings"
)

// TypeAt gives the type of the key at a path below root, or nil if there is none.
func TypeAt(root reflect.Type, path []string) reflect.Type {
	kind := root
	for _, name := range path {
		fields := Fields(kind)
		at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return Name(field) == name })
		if at < 0 {
			return nil
		}
		kind = element(fields[at].Type, reflect.Pointer)
	}
	return kind
}

// Names lists the keys of a table, or of each table of a list.
func Names(table reflect.Type) (names []string) {
	for _, field := range Fields(table) {
		names = append(names, Name(field))
	}
	return names
}

// Describe says what to write for a key of a type.
func Describe(key string, kind reflect.Type) string {
	switch {
	case kind.Name() == "Duration":
		return `a length of time in quotes, such as "30s"`
	case kind.Kind() == reflect.String:
		return "text in quotes"
	case kind.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case kind.Kind() == reflect.Struct, kind.Kind() == reflect.Map:
		return "a table headed [" + key + "]"
	case kind.Kind() == reflect.Slice && kind.Elem().Kind() == reflect.Struct:
		return "one table for each, headed [[" + key + "]]"
	case kind.Kind() == reflect.Slice:
		return `a list, such as ["a", "b"]`
	}
	return "a number, without quotes"
}

// Fields lists the fields of a table, or of each table of a list, that a file can set.
func Fields(kind reflect.Type) []reflect.StructField {
	kind = element(kind, reflect.Slice)
	if kind.Kind() != reflect.Struct {
		return nil
	}
	untagged := func(field reflect.StructField) bool { return Name(field) == "" }
	return slices.DeleteFunc(reflect.VisibleFields(kind), untagged)
}

func element(kind reflect.Type, container reflect.Kind) reflect.Type {
	if kind.Kind() == container {
		return kind.Elem()
	}
	return kind
}

// Name gives a field's key.
func Name(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return strings.TrimPrefix(name, "-")
}
