package shelves

import (
	"context"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/store"
)

// shortTag is how the pages print a long tag: an ellipsis and its last eight characters.
// The ellipsis is hard to type, so eight hex digits do without it.
var shortTag = regexp.MustCompile(`^(?:\.{2,} ?(\S.{3,})|([[:xdigit:]]{8}))$`)

// findTags gives the products of the tags that text names, whole or short, be their items sold or never seen.
func (s *Service) findTags(ctx context.Context, text string) ([]Found, error) {
	text = norm.NFKC.String(text)
	tag, err := catalog.NewResolver(s.archive).TrackedTag(ctx, text)
	if err != nil {
		return nil, err
	}
	tags, err := s.wholeTag(ctx, tag)
	if short := shortTag.FindStringSubmatch(text); err == nil && len(tags) == 0 && short != nil {
		tags, err = s.archive.TagsEnding(ctx, short[1]+short[2], maxFound)
	}
	if err != nil || len(tags) == 0 {
		return nil, err
	}
	keys := make([]events.ProductKey, len(tags))
	for i, each := range tags {
		keys[i] = each.Product
	}
	described, err := s.catalog.Describe(ctx, keys)
	found := make([]Found, len(tags))
	for i, each := range tags {
		found[i] = Found{Product: described[each.Product], Tag: each.Tag}
	}
	return found, err
}

func (s *Service) wholeTag(ctx context.Context, tag string) ([]store.Tie, error) {
	items, err := s.archive.ItemTags(ctx, []string{tag, strings.ToUpper(tag)})
	if key := s.archive.TagProduct(tag); len(items) == 0 && key != "" {
		return []store.Tie{{Tag: tag, Product: key}}, err
	}
	return items, err
}
