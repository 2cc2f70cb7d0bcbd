package reports

import (
	"context"
	"maps"
	"slices"

	"shelfd/events"
)

// Grouping says what a row of products stands for.
type Grouping string

// ByStyle sums a style's variants in the lists of products, of what is seldom bought and of try-ons.
// Time out of stock and comparisons stay by product, since their sums would mean nothing.
const (
	ByProduct Grouping = "product"
	ByStyle   Grouping = "style"
)

// mergeStyles sums each style under the first of its files, and gives the style of every such file.
func (s *Service) mergeStyles(ctx context.Context, sums map[string]Figures) (merged map[string]Figures, styleOf map[string]string, err error) {
	merged = map[string]Figures{}
	styleOf = map[string]string{}
	firstOf := map[string]string{}
	for files := range slices.Chunk(slices.Sorted(maps.Keys(sums)), lookupSize) {
		styles, err := s.stylesOf(ctx, files)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			into := file
			if style := styles[file]; firstOf[style] != "" {
				into = firstOf[style]
			} else if style != "" {
				firstOf[style] = file
				styleOf[file] = style
			}
			merged[into] = merged[into].plus(sums[file])
		}
	}
	return merged, styleOf, nil
}

func (s *Service) stylesOf(ctx context.Context, files []string) (map[string]string, error) {
	keys := make([]events.ProductKey, len(files))
	for i, file := range files {
		keys[i] = events.ProductKey(file)
	}
	filed, err := s.filedUnder(ctx, keys)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, each := range filed {
		ids = append(ids, each.product)
	}
	byID, err := s.store.Styles(ctx, ids)
	styles := map[string]string{}
	for file, each := range filed {
		styles[string(file)] = byID[each.product]
	}
	return styles, err
}

// regroup ranks the report's lists again, by style.
func (s *Service) regroup(ctx context.Context, report *Report, sums map[dimension]map[string]Figures, limit int) error {
	products, styleOf, err := s.mergeStyles(ctx, sums[byProduct])
	if err != nil {
		return err
	}
	report.rankProducts(products, nil, limit)
	for _, rows := range [][]ProductRow{report.Products, report.SeldomBought} {
		for i := range rows {
			rows[i].Product.Style = styleOf[string(rows[i].Product.Key)]
		}
	}
	tried, styleOf, err := s.mergeStyles(ctx, sums[byTried])
	report.Tried, report.TriedOn, report.TriedBought = triedRows(tried, limit)
	for i := range report.Tried {
		report.Tried[i].Product.Style = styleOf[string(report.Tried[i].Product.Key)]
	}
	return err
}
