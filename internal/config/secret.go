package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/redact"
)

// Secret is a password or token. It is masked when printed or sent as JSON; string(s) is its value.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return redact.Mask
}

// MarshalJSON writes the mask.
func (s Secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// URL is an address whose credentials are masked when it is printed or sent as JSON; string(u) is its value.
type URL string

func (u URL) String() string { return redact.URL(string(u)) }

// MarshalJSON writes the masked address.
func (u URL) MarshalJSON() ([]byte, error) { return json.Marshal(u.String()) }

// check requires one of the schemes, and a host or a path.
func (u URL) check(key string, schemes ...string) error {
	parsed, err := url.Parse(string(u))
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.Host+parsed.Path == "" {
		return Wrong(key, "%q is not an address that works here; start it with %s://, and percent-encode any special character in a password",
			u, strings.Join(schemes, "://, "))
	}
	return nil
}

// eachSecret visits every Secret and URL field under value, with the path that origin.lines knows it by.
func eachSecret(value reflect.Value, path string, visit func(path string, field reflect.Value)) {
	switch {
	case value.Type() == reflect.TypeFor[Secret](), value.Type() == reflect.TypeFor[URL]():
		visit(strings.TrimLeft(path, "."), value)
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			eachSecret(value.Index(i), fmt.Sprintf("%s.%d", path, i+1), visit)
		}
	case value.Kind() == reflect.Struct:
		for _, field := range tomlFields(value.Type()) {
			eachSecret(value.FieldByIndex(field.Index), path+"."+tomlName(field), visit)
		}
	}
}

// KeepSecrets gives edited, with the old value back in each secret that came back as it was shown.
func KeepSecrets[E Entry](old, edited E) E {
	values := map[string]reflect.Value{}
	eachSecret(reflect.ValueOf(old), "", func(path string, field reflect.Value) { values[path] = field })
	eachSecret(reflect.ValueOf(&edited).Elem(), "", func(path string, field reflect.Value) {
		if was, ok := values[path]; ok && field.String() == fmt.Sprint(was.Interface()) {
			field.Set(was)
		}
	})
	return edited
}

var secretReference = regexp.MustCompile(`\$\{(env|file):([^}]+)\}`)

// resolveSecrets replaces ${env:NAME} and ${file:PATH}. Only the file gets this:
// from a browser it would read the box's files.
func (c *Config) resolveSecrets() (problem error) {
	eachSecret(reflect.ValueOf(c).Elem(), "", func(path string, field reflect.Value) {
		whole := field.String()
		field.SetString(secretReference.ReplaceAllStringFunc(whole, func(reference string) string {
			parts := secretReference.FindStringSubmatch(reference)
			value, err := c.readSecret(parts[1], parts[2])
			if err != nil {
				problem = cmp.Or(problem, c.origin.errorAt(path, err.Error()))
			}
			if field.Type() == reflect.TypeFor[URL]() && reference != whole {
				return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			}
			return value
		}))
	})
	return problem
}

func (c *Config) readSecret(from, name string) (string, error) {
	if from == "env" {
		value, set := os.LookupEnv(name)
		if !set {
			return "", fmt.Errorf("the environment variable %s is not set; set it, or use ${file:PATH}", name)
		}
		return value, nil
	}
	text, err := os.ReadFile(c.Path(name))
	if err != nil {
		return "", fmt.Errorf("%w; create the file and let this user read it", err)
	}
	return strings.TrimRight(string(text), "\r\n"), nil
}
