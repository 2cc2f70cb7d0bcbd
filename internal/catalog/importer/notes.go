package importer

import (
	"errors"

	"shelfd/events/epc"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/upload"
)

const fixBarcode = "GS1 tags cannot find the product until its barcode is corrected."

// Why a row is skipped.
var (
	noteRepeat = upload.Note{Code: "repeated_row", Message: "An earlier row is the same product"}
	noteRemark = upload.Note{Code: "remark", Message: "The row is a remark or a total"}
	noteParent = upload.Note{
		Code:    "not_sellable",
		Message: "The row groups other products, or is sold elsewhere",
	}
	notePictureRow = upload.Note{Code: "picture_row", Message: "The row only adds a picture to a product"}
	noteHeading    = upload.Note{
		Code:    "heading",
		Message: "The row has nothing but a name, and is taken for a section's heading",
		Fix:     "If it is a product, give it a SKU, a barcode or a price.",
	}
	noteAddition = upload.Note{Code: "addition", Message: "The row only adds a store view or a part to a product"}
	noteNameless = upload.Note{Code: "no_product", Message: "The row has no name, SKU or barcode"}
)

// What is wrong with a row that is taken.
var (
	noteCheckDigit = upload.Note{
		Code:    "wrong_check_digit",
		Message: "The barcode's check digit is wrong",
		Fix:     fixBarcode,
	}
	noteNotGTIN = upload.Note{
		Code:    "not_a_barcode",
		Message: "The barcode is not a UPC, EAN, JAN or ISBN",
		Fix:     fixBarcode,
	}
	noteRestoredZero = upload.Note{
		Code:    "restored_zero",
		Message: "The barcode had lost its leading zero, which was put back",
	}
	noteDestroyedBarcode = upload.Note{
		Code:    "destroyed_barcode",
		Message: "A spreadsheet destroyed the barcode, so it was left out",
		Fix:     upload.FixDestroyed,
	}
	noteDestroyedSKU = upload.Note{
		Code:    "destroyed_sku",
		Message: "A spreadsheet destroyed the SKU, so it was left out",
		Fix:     upload.FixDestroyed,
	}
	noteDuplicateGTIN = upload.Note{
		Code:    "duplicate_gtin",
		Message: "An earlier row has the same barcode; both are kept, and it finds the first that is active",
		Fix:     "Give each product a barcode of its own.",
	}
	noteDuplicateSKU = upload.Note{
		Code:    "duplicate_sku",
		Message: "An earlier row has the same SKU; both are kept, and it finds the first that is active",
		Fix:     "Give each product a SKU of its own.",
	}
	noteShortened = upload.Note{
		Code:    "shortened",
		Message: "A text or the list of attributes was too long, and was cut",
	}
	noteGarbled = upload.Note{
		Code:    "garbled_text",
		Message: "Some characters could not be read",
		Fix:     "Name the file's encoding, or export it as UTF-8.",
	}
	noteBadPrice = upload.Note{
		Code:    "bad_price",
		Message: "The price is not an amount, so it was left out",
		Fix:     "Write it like 1280.50.",
	}
	noteSaleAbove = upload.Note{
		Code:    "sale_above_price",
		Message: "The sale price is above the regular one, so the product is not on sale",
		Fix:     "Correct one of the two.",
	}
	noteBadDate = upload.Note{
		Code:    "bad_sale_date",
		Message: "The sale's dates could not be read, so the sale price was left out",
		Fix:     "Write them like 2026-04-28.",
	}
	noteBadStock = upload.Note{
		Code:    "bad_stock",
		Message: "The stock is not clearly a whole number, so it was left out",
		Fix:     "Write it like 1200.",
	}
	noteAssumedPoint = upload.Note{
		Code:    "assumed_decimal_point",
		Message: "The price was read with a point as the decimal mark and commas between thousands",
		Fix:     "If that is wrong, import again with a comma as the decimal mark.",
	}
)

// What is doubtful about a whole file.
var (
	noteNoNames = upload.Note{
		Code:    "no_name_column",
		Message: "No column holds the products' names, so new products have none",
		Fix:     `If there is one, name it, as in --map "name=COLUMN".`,
	}
	noteNoPrices = upload.Note{
		Code:    "no_price_column",
		Message: "No column was recognised as the price, so none was taken",
		Fix:     `If there is one, name it, as in --map "price=COLUMN".`,
	}
	noteOnlySalePrice = upload.Note{
		Code:    "only_sale_price",
		Message: "The file has only a sale price, so products that have a regular price keep it",
		Fix:     `If these are the regular prices, say so with --map "price=Sale price".`,
	}
	noteLocalPrices = upload.Note{
		Code:    "local_prices",
		Message: "Some locations have prices of their own, which are taken only where the general price is empty",
		Fix:     `To take this store's, name its column, as in --map "price=Price High Street".`,
	}
	noteLocalStock = upload.Note{
		Code:    "local_stock",
		Message: "The file has the stock of several locations, so none was taken",
		Fix:     `Name this store's column, as in --map "stock=COLUMN".`,
	}
)

// barcodeNote gives the warning, if there is one, for the result of ParseBarcode.
func barcodeNote(b catalog.Barcode, err error, guessed bool) (upload.Note, bool) {
	switch {
	case errors.Is(err, catalog.ErrDestroyed):
		return noteDestroyedBarcode, true
	case errors.Is(err, epc.ErrCheckDigit):
		return noteCheckDigit, true
	case err != nil:
		// A column that was only guessed to hold barcodes may well hold other codes too.
		return noteNotGTIN, !guessed
	}
	return noteRestoredZero, b.Restored
}
