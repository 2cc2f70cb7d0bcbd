package sales

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// maxNamesakes bounds the products that are compared with one name.
const maxNamesakes = 5000

// noVariant lists what tills call the only variant of a product, folded.
var noVariant = []string{"regular", "defaulttitle", "default", "standard", "通常", "定価"}

// finder finds the products that tills name. It remembers them for the length of one request.
type finder struct {
	*catalog.Resolver
	archive *store.Store
	named   map[[2]string][]events.ProductKey
}

func newFinder(archive *store.Store) *finder {
	return &finder{Resolver: catalog.NewResolver(archive), archive: archive, named: map[[2]string][]events.ProductKey{}}
}

// byName lists the products that go by a name and variant. A till may write both in the name, as "Mug - Red".
func (f *finder) byName(ctx context.Context, name, variant string) ([]events.ProductKey, error) {
	if keys, asked := f.named[[2]string{name, variant}]; asked {
		return keys, nil
	}
	candidates, err := f.candidates(ctx, name)
	if err != nil {
		return nil, err
	}
	var keys []events.ProductKey
	for _, fits := range nameTests(name, variant) {
		keys = fitting(candidates, fits)
		if keys != nil {
			break
		}
	}
	if at := strings.LastIndex(name, " - "); keys == nil && variant == "" && at > 0 {
		// The variant may be one that the catalogue leaves out, such as "Default Title".
		keys, err = f.byName(ctx, name[:at], name[at+len(" - "):])
		if err != nil {
			return nil, err
		}
	}
	f.named[[2]string{name, variant}] = keys
	return keys, nil
}

// fitting prefers the products that are still sold.
func fitting(candidates []store.Entry, fits func(events.Product) bool) []events.ProductKey {
	var active, inactive []events.ProductKey
	for _, entry := range candidates {
		switch {
		case !fits(entry.Product):
		case entry.Inactive:
			inactive = append(inactive, entry.Key)
		default:
			active = append(active, entry.Key)
		}
	}
	if active == nil {
		return inactive
	}
	return active
}

// candidates are the products that hold every word of a name.
func (f *finder) candidates(ctx context.Context, name string) ([]store.Entry, error) {
	words := strings.FieldsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsPunct(c) })
	if len(words) == 0 || len(name) > 2*catalog.MaxText {
		return nil, nil
	}
	return f.archive.Entries(ctx, strings.Join(words, " "), 0, maxNamesakes)
}

// nameTests are the ways in which a product may fit a name, the surest first.
func nameTests(name, variant string) []func(events.Product) bool {
	whole := spelling(name + " " + variant)
	bare := spelling(name)
	plain := variant == "" || slices.Contains(noVariant, strings.ToLower(strings.ReplaceAll(variant, " ", "")))
	return []func(events.Product) bool{
		func(p events.Product) bool { return p.Name == name && p.Variant == variant },
		func(p events.Product) bool { return spelling(p.Name+" "+p.Variant) == whole },
		func(p events.Product) bool { return plain && p.Variant == "" && spelling(p.Name) == bare },
		func(p events.Product) bool { return variant == "" && spelling(p.Name) == bare },
	}
}

// spelling drops case, accents and what stands between words. It keeps "1.5 l" apart from "15 l", and "S+" from "S".
func spelling(text string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, "+", " plus "), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsPunct(c)
	})
	for i, word := range words {
		words[i] = tabular.Fold(word)
	}
	return strings.Join(words, " ")
}
