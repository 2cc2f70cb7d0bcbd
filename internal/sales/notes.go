package sales

import "shelfd/internal/catalog/upload"

// Why a row is skipped.
var (
	noteBadLine     = upload.Note{Code: "bad_line", Message: "The row makes no sale"}
	noteCancelled   = upload.Note{Code: "cancelled", Message: "The sale was cancelled"}
	noteBadQuantity = upload.Note{Code: "bad_quantity", Message: "The quantity is not a whole number of items"}
	noteNoProduct   = upload.Note{
		Code:    "no_product",
		Message: "The row has no barcode, SKU or tag, and the catalogue does not know its name",
	}
	noteDestroyedReceipt = upload.Note{
		Code:    "destroyed_receipt",
		Message: "A spreadsheet destroyed the receipt number",
		Fix:     upload.FixDestroyed,
	}
)

// What is wrong with a row that is taken.
var (
	notePartlyRefunded = upload.Note{
		Code:    "partly_refunded",
		Message: "The file does not say which items were refunded, so all count as sold",
	}
	noteUnclearTime = upload.Note{
		Code:    "unclear_time",
		Message: "The date is unclear, so the sale may claim an item that left its shelf later",
		Fix:     "Write it like 2026-04-28 13:34.",
	}
)
