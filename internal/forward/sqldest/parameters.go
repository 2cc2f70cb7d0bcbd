package sqldest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

// columns are those of shelfd_events, in order.
func columns() []string {
	return []string{"id", "site", "seq", "delivery", "time", "kind", "shelf", "tag", "gtin", "quantity", "body"}
}

// bindStatement checks a destination's own statement and turns its parameters into placeholders.
func bindStatement(dialect remotedb.Dialect, text string) (remotedb.Statement, error) {
	statement, err := dialect.Bind(text)
	if err != nil {
		return statement, err
	}
	known := append(columns(), "sku", "price", "sale", "from")
	for _, name := range statement.Names {
		if !slices.Contains(known, name) {
			return statement, fmt.Errorf("the parameter :%s is unknown: use :%s", name, strings.Join(known, ", :"))
		}
	}
	return statement, nil
}

// text gives a parameter's value, or "" for NULL.
func text(name string, m send.Message, dialect remotedb.Dialect) string {
	switch name {
	case "id":
		return m.ID
	case "site":
		return m.Site
	case "seq":
		return strconv.FormatInt(m.Seq, 10)
	case "delivery":
		return strconv.FormatInt(m.Delivery, 10)
	case "time":
		if dialect == remotedb.MySQL {
			return strings.Replace(strings.TrimSuffix(m.Time, "Z"), "T", " ", 1)
		}
		return m.Time
	case "kind":
		return string(m.Kind)
	case "shelf":
		return m.Shelf
	case "tag":
		return m.Tag
	case "gtin":
		return m.GTIN
	case "body":
		return withoutEscapedNUL(string(m.AppendJSON(nil)))
	case "sku", "price":
		return gjson.GetBytes(m.Body, "product."+name).String()
	}
	return gjson.GetBytes(m.Body, name).String()
}

// withoutEscapedNUL replaces the one character that PostgreSQL cannot store, so that no tag's text can block a destination.
func withoutEscapedNUL(json string) string {
	if !strings.Contains(json, `\u0000`) {
		return json
	}
	return strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`).Replace(json)
}

func storable(name string, m send.Message, dialect remotedb.Dialect) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text(name, m, dialect), "\x00", "\uFFFD"), "\uFFFD")
}

// arguments gives values as text, which PostgreSQL reads as whatever type the statement needs.
// MySQL gets numbers as such, since it would do sums on text in floating point.
func arguments(names []string, m send.Message, dialect remotedb.Dialect) []any {
	values := make([]any, len(names))
	for i, name := range names {
		value := storable(name, m, dialect)
		switch {
		case value == "":
		case dialect == remotedb.MySQL && (name == "seq" || name == "delivery" || name == "quantity"):
			values[i], _ = strconv.ParseInt(value, 10, 64) // the archive wrote it
		default:
			values[i] = value
		}
	}
	return values
}
