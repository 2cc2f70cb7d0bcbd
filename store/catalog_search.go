package store

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/internal/plumbing/textfold"
)

// A word is found anywhere in a product's text, because Japanese has no spaces and a barcode may be typed in part.
// So the index holds every run of up to termLength characters, and what it finds is then checked against the text.
// SQLite's own trigram tokenizer cannot find the words of one or two characters that Japanese is full of.
const (
	termLength     = 3
	maxSearchWords = 8
	// maxTermsAWord bounds the work of the index. The check against the text takes the whole word.
	maxTermsAWord = 20
)

func init() {
	registerTextFunction("search_terms", indexTerms)
	registerTextFunction("fold_text", textfold.Fold)
}

func registerTextFunction(name string, function func(string) string) {
	sqlite.MustRegisterDeterministicScalarFunction(name, 1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			text, _ := args[0].(string)
			return function(text), nil
		})
}

// Entries gives, in the order of their ids, the products after one id that hold every word of text.
func (s *Store) Entries(ctx context.Context, text string, after int64, limit int) ([]Entry, error) {
	query, args := searchQuery(text, after, limit)
	return All(ctx, s, query, s.scanPriced, args...)
}

func searchQuery(text string, after int64, limit int) (string, []any) {
	words := strings.Fields(textfold.Fold(text))
	if len(words) == 0 {
		return selectEntries + `WHERE c.id > ? ORDER BY c.id LIMIT ?`, []any{after, limit}
	}
	query := `SELECT ` + ownKey + `, ` + entryColumns + `
		FROM catalog_search CROSS JOIN catalog_shown c ON c.id = catalog_search.rowid WHERE catalog_search.rowid > ?`
	args := []any{after}
	var matches []string
	for _, word := range words[:min(len(words), maxSearchWords)] {
		match := matchWord(word)
		if gtin, err := epc.GTIN(word); err == nil && len(word) == 8 {
			// A UPC-E is no part of its own GTIN.
			match += " OR " + matchWord(gtin)
			query += ` AND (instr(c.folded, ?) OR c.gtin = ?)`
			args = append(args, word, gtin)
		} else {
			query += ` AND instr(c.folded, ?)`
			args = append(args, word)
		}
		matches = append(matches, "("+match+")")
	}
	query += ` AND catalog_search MATCH ? ORDER BY catalog_search.rowid LIMIT ?`
	return query, append(args, strings.Join(matches, " AND "), limit)
}

// SearchProducts finds products by words of their name or brand, by SKU or by barcode. An exact SKU comes first.
func (s *Store) SearchProducts(ctx context.Context, text string, limit int) ([]events.Product, error) {
	exact, err := All(ctx, s, selectEntries+`WHERE c.sku = ?`+preferred, s.scanPriced, strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	others, _, err := s.EntryPage(ctx, text, 0, limit)
	if err != nil {
		return nil, err
	}
	if len(exact) > 0 {
		others = slices.DeleteFunc(others, func(e Entry) bool { return e.ID == exact[0].ID })
	}
	products := []events.Product{}
	for _, e := range slices.Concat(exact, others) {
		if len(products) < limit {
			products = append(products, e.Product)
		}
	}
	return products, nil
}

// indexTerms lists what a folded text is found by.
func indexTerms(folded string) string {
	var terms []string
	for word := range strings.FieldsSeq(folded) {
		for length := 1; length <= termLength; length++ {
			terms = appendTerms(terms, word, length)
		}
	}
	return strings.Join(terms, " ")
}

// matchWord is the index's query for the texts that have all of a word's terms.
func matchWord(word string) string {
	terms := appendTerms(nil, word, min(termLength, utf8.RuneCountInString(word)))
	return strings.Join(terms[:min(len(terms), maxTermsAWord)], " AND ")
}

// appendTerms appends each run of so many characters in a word.
func appendTerms(terms []string, word string, length int) []string {
	characters := []rune(strings.Map(widenPunctuation, word))
	for start := 0; start+length <= len(characters); start++ {
		terms = append(terms, string(characters[start:start+length]))
	}
	return terms
}

// widenPunctuation gives ASCII punctuation its full-width form, which the index takes for a letter and not for syntax.
func widenPunctuation(c rune) rune {
	if c >= utf8.RuneSelf || c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
		return c
	}
	return c + '！' - '!'
}

// productsToReindex lists, as JSON, the products whose terms change when some stored versions come or go.
// A new price changes none.
func productsToReindex(tx *Tx, versions string) (ids string, err error) {
	err = tx.QueryRow(`WITH listed AS (SELECT value FROM json_each(?))
		SELECT json_group_array(id) FROM catalog c WHERE version IN listed AND NOT EXISTS (
			SELECT 1 FROM catalog WHERE id = c.id AND folded = c.folded AND version NOT IN listed)`, versions).Scan(&ids)
	return ids, err
}

// reindex takes many products at once, where a trigger would write a segment of the index for each.
func reindex(tx *Tx, ids string) error {
	if _, err := tx.Exec(`DELETE FROM catalog_search WHERE rowid`+sqlrows.InList, ids); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO catalog_search (rowid, terms) SELECT id, search_terms(group_concat(folded, ' '))
		FROM catalog WHERE id`+sqlrows.InList+` GROUP BY id ORDER BY id`, ids)
	return err
}
