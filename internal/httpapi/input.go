package httpapi

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"strconv"

	"github.com/go-chi/chi/v5"

	"shelfd/internal/fault"
)

// MaxBodyBytes bounds a JSON request.
const MaxBodyBytes = 1 << 20

// parameterPlaces are the tags that name a parameter, and also OpenAPI's words for where it is.
var parameterPlaces = []string{"path", "query", "header"}

var uploadType = reflect.TypeFor[io.Reader]()

// readInput fills a handler's input, field by field in the order of its declaration.
func readInput(w http.ResponseWriter, r *http.Request, input reflect.Value) error {
	if raw, ok := input.Addr().Interface().(*HTTP); ok {
		*raw = HTTP{Writer: w, Request: r}
		return nil
	}
	for _, field := range reflect.VisibleFields(input.Type()) {
		value := input.FieldByIndex(field.Index)
		var err error
		switch place, name := parameterOf(field); {
		case place != "":
			err = setParameter(value, field.Tag, name, parameterValues(r, place, name))
		case field.Type == reflect.TypeFor[HTTP]():
			err = readInput(w, r, value)
		case field.Name != "Body":
		case field.Type == uploadType:
			err = setUpload(value, r)
		case field.Tag.Get("body") != "optional" || r.ContentLength != 0:
			body := http.MaxBytesReader(w, r.Body, bound(field.Tag, "maxBytes", MaxBodyBytes))
			err = setJSON(value, body, field.Tag.Get("body") == "loose")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parameterOf(field reflect.StructField) (place, name string) {
	for _, place := range parameterPlaces {
		if name := field.Tag.Get(place); name != "" {
			return place, name
		}
	}
	return "", ""
}

func parameterValues(r *http.Request, place, name string) []string {
	switch place {
	case "path":
		return []string{pathValue(r, name)}
	case "header":
		return r.Header.Values(name)
	}
	return r.URL.Query()[name]
}

// pathValue gives a route's parameter, unescaped: a shelf's id may hold a slash.
func pathValue(r *http.Request, name string) string {
	value := chi.URLParam(r, name)
	if r.URL.RawPath == "" { // chi routed on the decoded path
		return value
	}
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}

func setParameter(value reflect.Value, tag reflect.StructTag, name string, given []string) error {
	text := tag.Get("default")
	if len(given) > 0 && given[0] != "" {
		text = given[0]
	}
	parser, parses := value.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case value.Type() == reflect.TypeFor[[]string]():
		value.Set(reflect.ValueOf(given))
	case text == "":
		if value.Kind() == reflect.Bool { // ?dry_run means true
			value.SetBool(len(given) > 0)
		}
	case parses:
		return unmarshalParameter(parser, name, text)
	case value.Kind() == reflect.String:
		value.SetString(text)
	case value.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return fault.InvalidField(name, "%s is true or false, not %.20q", name, text)
		}
		value.SetBool(on)
	case value.CanInt():
		least := bound(tag, "minimum", 0)
		most := bound(tag, "maximum", math.MaxInt32)
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < least || n > most {
			return fault.InvalidField(name, "%s is a whole number from %d to %d, not %.20q", name, least, most, text)
		}
		value.SetInt(n)
	default:
		return fmt.Errorf("the parameter %s has the type %s, which cannot be read", name, value.Type())
	}
	return nil
}

func unmarshalParameter(parser encoding.TextUnmarshaler, name, text string) error {
	err := parser.UnmarshalText([]byte(text))
	if err != nil && fault.From(err).Kind == fault.Internal {
		return fault.InvalidField(name, "%w", err)
	}
	return err
}

func bound(tag reflect.StructTag, key string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(tag.Get(key), 10, 64); err == nil {
		return n
	}
	return otherwise
}

func setUpload(value reflect.Value, r *http.Request) error {
	form, err := r.MultipartReader()
	if err != nil {
		value.Set(reflect.ValueOf(r.Body))
		return nil
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return fault.InvalidField("file", "the form holds no file").WithFix("send one, or send the file itself as the body")
		}
		if part.FileName() != "" {
			value.Set(reflect.ValueOf(part))
			return nil
		}
	}
}

func setJSON(value reflect.Value, body io.Reader, loose bool) error {
	decoder := json.NewDecoder(body)
	if !loose {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(value.Addr().Interface())
	if err == nil {
		err = expectEnd(decoder)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := embeddedTypes.ReplaceAllString(wrong.Field, "")
		return fault.New(fault.Invalid, "", "%s cannot be a JSON %s", field, wrong.Value).
			WithField(field).WithFix("see %s for its type", documentPath)
	}
	return fault.New(fault.Invalid, "", "the body cannot be read (%v)", err).
		WithFix("send one JSON object, as %s describes", documentPath)
}

// embeddedTypes finds the Go names that encoding/json puts in a field's path. Our JSON names are lower case.
var embeddedTypes = regexp.MustCompile(`\b[A-Z]\w*\.`)

func expectEnd(decoder *json.Decoder) error {
	_, err := decoder.Token()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return errors.New("more follows the first value")
	}
	return err
}
