package shelves

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shelfd/events"
)

const (
	// sampledProducts bounds the walk through the catalogue. The columns of the latest import are always among them.
	sampledProducts = 5000
	maxExamples     = 3
	exampleLength   = 80
)

type listedField struct {
	fieldChoice
	Attribute      string   `json:"attribute,omitempty" doc:"What a kiosk calls it, if it is an attribute"`
	Examples       []string `json:"examples"`
	DoubtfulColumn string   `json:"doubtful_column,omitempty" doc:"A column that it came from, which may hold suppliers"`
}

type fieldList struct {
	Fields []listedField `json:"fields"`
}

// examples has a few different values of each field.
type examples map[string][]string

func (all examples) add(field, value string) {
	known, listed := all[field]
	if value == "" || len(known) == maxExamples || !listed && len(all) >= maxFields {
		return
	}
	value = fmt.Sprintf("%.*s", exampleLength, value)
	if !slices.Contains(known, value) {
		all[field] = append(known, value)
	}
}

func (all examples) addProduct(p events.Product) {
	for field, texts := range mainTexts(&p) {
		if field != fieldPicture {
			all.add(field, *texts[0])
		}
	}
	for name, value := range p.Attributes {
		all.add(attributeField+strings.ToLower(name), value)
	}
}

// findExamples looks at the shelves first, since those are what shoppers lift, and may come from a remote source.
func (s *Service) findExamples(ctx context.Context) (examples, error) {
	current, err := s.exactView(ctx)
	if err != nil {
		return nil, err
	}
	found := examples{}
	for _, shelf := range current.shelves {
		for _, line := range shelf.Stock {
			found.addProduct(*line.details)
		}
	}
	return found, s.archive.VisitLatestProducts(ctx, sampledProducts, found.addProduct)
}

func (s *Service) listFields(ctx context.Context) (fieldList, error) {
	found, err := s.findExamples(ctx)
	if err != nil {
		return fieldList{}, err
	}
	c, err := s.fieldChoices(ctx)
	if err != nil {
		return fieldList{}, err
	}
	// What has been switched on can always be switched off, wherever its products are.
	fields := slices.Collect(maps.Keys(found))
	for field, shown := range c.chosen {
		if shown && found[field] == nil {
			fields = append(fields, field)
		}
	}
	attributes := slices.DeleteFunc(fields, func(field string) bool { return slices.Contains(mainFields, field) })
	slices.Sort(attributes)

	var list fieldList
	for _, field := range slices.Concat(mainFields, attributes) {
		listed := listedField{fieldChoice: fieldChoice{field, c.shows(field)}, Examples: append([]string{}, found[field]...)}
		if attribute, isAttribute := strings.CutPrefix(field, attributeField); isAttribute {
			listed.Attribute = detailLabel(attribute)
		}
		if field == fieldBrand {
			listed.DoubtfulColumn = c.doubtfulBrands
		}
		list.Fields = append(list.Fields, listed)
	}
	return list, nil
}
