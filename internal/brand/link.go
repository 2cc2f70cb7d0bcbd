package brand

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"rsc.io/qr"

	"shelfd/events"
	"shelfd/internal/fault"
)

// maxLinkBytes keeps a code coarse enough for a phone to read from a screen.
const maxLinkBytes = 300

const attributePrefix = "attribute:"

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	// gtinPadding finds the zeros that are not printed under the bars.
	gtinPadding = regexp.MustCompile(`^(?:000000(\d{8})|00(\d{12})|0(\d{13}))$`)
)

// Link leads to a product in the web shop. It is empty if the product lacks what the template names.
type Link struct {
	URL string `json:"url,omitempty"`
	QR  string `json:"qr,omitempty" doc:"A PNG picture, as a data: address"`
}

func checkLink(template string) error {
	refuse := func(format string, args ...any) error {
		return fault.InvalidField("link", format, args...).WithReason("bad_link", "").
			WithFix("write it like https://shop.example/p/{sku}, with {sku}, {barcode}, {gtin}, {style}, {name} or {attribute:NAME}")
	}
	if len(template) > maxLinkBytes {
		return refuse("the address is longer than %d bytes", maxLinkBytes)
	}
	for _, field := range placeholder.FindAllString(template, -1) {
		if _, known := fieldOf(events.Product{}, field); !known {
			return refuse("a product has no %s", field)
		}
	}
	if template == "" || isWholeAttribute(template) {
		return nil
	}
	if example := placeholder.ReplaceAllString(template, "1"); !isWebAddress(example) || strings.ContainsAny(example, "{}") {
		return refuse("%.60q is not a web address", template)
	}
	return nil
}

// isWholeAttribute tells a template that takes the whole address from a column of the products' file.
func isWholeAttribute(template string) bool {
	return strings.HasPrefix(template, "{"+attributePrefix) && placeholder.FindString(template) == template
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && !strings.Contains(text, " ")
}

func fieldOf(p events.Product, field string) (value string, known bool) {
	name := strings.ToLower(strings.Trim(field, "{}"))
	if wanted, ok := strings.CutPrefix(name, attributePrefix); ok {
		for attribute, value := range p.Attributes {
			if strings.EqualFold(attribute, wanted) {
				return value, true
			}
		}
		return "", wanted != ""
	}
	value, known = map[string]string{
		"sku": p.SKU, "gtin": p.GTIN, "barcode": gtinPadding.ReplaceAllString(p.GTIN, "$1$2$3"), "style": p.Style, "name": p.Name,
	}[name]
	return value, known
}

// address fills in a template. It gives nothing rather than an address that would lead astray.
func address(template string, p events.Product) string {
	complete := true
	filled := placeholder.ReplaceAllStringFunc(template, func(field string) string {
		value, _ := fieldOf(p, field)
		complete = complete && value != ""
		if isWholeAttribute(template) {
			return value
		}
		// %20 is a space in a path and in a query alike.
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if !complete || len(filled) > maxLinkBytes || !isWebAddress(filled) {
		return ""
	}
	return filled
}

func linkTo(template string, p events.Product) (Link, error) {
	target := address(template, p)
	if target == "" {
		return Link{}, nil
	}
	code, err := qr.Encode(target, qr.L)
	if err != nil {
		return Link{}, err
	}
	return Link{URL: target, QR: "data:image/png;base64," + base64.StdEncoding.EncodeToString(code.PNG())}, nil
}
