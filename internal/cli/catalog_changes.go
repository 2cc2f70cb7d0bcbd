package cli

import (
	"fmt"
	"io"
	"strings"

	"shelfd/internal/catalog/importer"
)

const (
	shownChanges = 20
	saleTime     = "2006-01-02 15:04 MST"
)

// printChanges lists what an import of products changes.
func printChanges(out io.Writer, r importer.Report) {
	fromTo := func(c importer.Change) string {
		return fmt.Sprintf("%s %s → %s", c.Field, valueText(c.From), valueText(c.To))
	}
	bothSides := func(c importer.Change) string {
		return fmt.Sprintf("%s is %s by hand, and %s in the file", c.Field, valueText(c.From), valueText(c.To))
	}
	clashes := "Changed both by hand and in the file; the file wins, unless you give --keep-edits"
	if r.KeepEdits {
		clashes = "Changed both by hand and in the file; the edit stays"
	}
	printList(out, clashes, r.Clashes, bothSides)
	printList(out, "Prices", r.PriceChanges, fromTo)
	printList(out, "Other changes", r.OtherChanges, fromTo)
	printList(out, "New", r.New, func(c importer.Change) string { return "price " + valueText(c.To) })
	printList(out, "Not in the file", r.Absent, func(c importer.Change) string { return "price " + valueText(c.From) })
	printList(out, "Edits by hand that stay", r.Kept, bothSides)
}

func printList(out io.Writer, heading string, changes importer.Changes, describe func(importer.Change) string) {
	if changes.Count == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s (%d):\n", heading, changes.Count)
	for _, c := range changes.First[:min(len(changes.First), shownChanges)] {
		product := c.Product
		if c.Code != "" && c.Code != product {
			product += " (" + c.Code + ")"
		}
		fmt.Fprintf(out, "  %s: %s\n", printable(product), printable(describe(c)))
	}
	if changes.Count > shownChanges {
		fmt.Fprintf(out, "  and %d more; --json lists %d\n", changes.Count-shownChanges, len(changes.First))
	}
}

func valueText(v importer.Value) string {
	if v.Text == "" {
		return "none"
	}
	text := strings.TrimSpace(v.Text + " " + v.Currency)
	if !v.Starts.IsZero() {
		text += " from " + v.Starts.Local().Format(saleTime)
	}
	if !v.Ends.IsZero() {
		text += " until " + v.Ends.Local().Format(saleTime)
	}
	return text
}
