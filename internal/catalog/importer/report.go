package importer

import (
	"errors"
	"slices"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/catalog"
	"shelfd/internal/tabular"
)

const (
	previewRows    = 10
	columnExamples = 3
)

// Report says what an import did, or what a dry run would do.
type Report struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	// Shop is shopify, square or woocommerce, if the file is one of theirs.
	Shop string `json:"shop,omitempty"`
	// NeedsColumns says, in a dry run, that no row was read, because a person must first map the columns.
	NeedsColumns bool `json:"needs_columns"`
	// Fields lists what a column can be mapped to.
	Fields  []string `json:"fields"`
	Columns []Column `json:"columns"`
	// Preview holds the first products, as they were read.
	Preview []events.Product `json:"preview"`

	Rows        int `json:"rows"`
	Added       int `json:"added"`
	Changed     int `json:"changed"`
	Unchanged   int `json:"unchanged"`
	Deactivated int `json:"deactivated"`
	// Skipped rows made no product. Rows with Warnings did.
	Skipped  tabular.Notes `json:"skipped"`
	Warnings tabular.Notes `json:"warnings"`
}

// Column is a column of the file and what it is taken for.
type Column struct {
	Name string `json:"name"`
	// Field is empty for a column that is kept as an attribute, and "shop" for one that ties variants together.
	Field    string   `json:"field"`
	Examples []string `json:"examples"`
}

func newReport(l *layout, dryRun bool) *Report {
	r := &Report{DryRun: dryRun, File: l.Layout, Shop: l.shop, Preview: []events.Product{}, Skipped: tabular.Notes{}, Warnings: tabular.Notes{}}
	for _, field := range fields() {
		r.Fields = append(r.Fields, field.Name)
	}
	for i, name := range l.Header {
		column := Column{Name: name, Field: l.columns.FieldOf(i), Examples: []string{}}
		if column.Field == "" && !l.free(i) {
			column.Field = "shop"
		}
		for _, value := range l.Values(i) {
			if value = clip(value, 80); len(column.Examples) < columnExamples && !slices.Contains(column.Examples, value) {
				column.Examples = append(column.Examples, value)
			}
		}
		r.Columns = append(r.Columns, column)
	}
	return r
}

const codeNotGTIN = "not_a_barcode"

func barcodeNote(b catalog.Barcode, err error) (tabular.Note, bool) {
	const mend = "GS1 tags cannot find the product until its barcode is corrected."
	switch {
	case errors.Is(err, catalog.ErrDestroyed):
		return noteDestroyed("barcode", "barcode"), true
	case errors.Is(err, epc.ErrCheckDigit):
		return tabular.Note{Code: "wrong_check_digit", Message: "The barcode's check digit is wrong", Mend: mend}, true
	case err != nil:
		return tabular.Note{Code: codeNotGTIN, Message: "The barcode is not a UPC, EAN, JAN or ISBN", Mend: mend}, true
	}
	return tabular.Note{Code: "restored_zero", Message: "The barcode had lost its leading zero, which was put back"}, b.Restored
}

func noteDestroyed(code, what string) tabular.Note {
	return tabular.Note{
		Code: "destroyed_" + code, Message: "A spreadsheet destroyed the " + what + ", so it was left out",
		Mend: "Export the file again, and import it without saving it in a spreadsheet.",
	}
}

func noteDuplicate(code, what string) tabular.Note {
	return tabular.Note{
		Code: "duplicate_" + code, Message: "An earlier row has the same " + what + "; both are kept, and it finds the first that is active",
		Mend: "Give each product a " + what + " of its own.",
	}
}

func noteRepeat() tabular.Note {
	return tabular.Note{Code: "repeated_row", Message: "An earlier row is the same product"}
}

func noteRemark() tabular.Note {
	return tabular.Note{Code: "remark", Message: "The row is a remark or a total"}
}

func noteParent() tabular.Note {
	return tabular.Note{Code: "not_sellable", Message: "The row groups other products, or is sold elsewhere"}
}

func notePictureRow() tabular.Note {
	return tabular.Note{Code: "picture_row", Message: "The row only adds a picture to a product"}
}

func noteNameless() tabular.Note {
	return tabular.Note{Code: "no_product", Message: "The row has no name, SKU or barcode"}
}

func noteShortened() tabular.Note {
	return tabular.Note{Code: "shortened", Message: "A text or the list of attributes was too long, and was cut"}
}

func noteGarbled() tabular.Note {
	return tabular.Note{Code: "garbled_text", Message: "Some characters could not be read", Mend: "Name the file's encoding, or export it as UTF-8."}
}

func noteBadPrice() tabular.Note {
	return tabular.Note{Code: "bad_price", Message: "The price is not an amount, so it was left out", Mend: "Write it like 1280.50."}
}

func noteAssumedPoint() tabular.Note {
	return tabular.Note{
		Code: "assumed_decimal_point", Message: "The price was read with a point as the decimal mark and commas between thousands",
		Mend: "If that is wrong, import again with a comma as the decimal mark.",
	}
}
