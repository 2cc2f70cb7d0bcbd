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
	noteNoSale    = upload.Note{Code: "no_sale", Message: "The row is a deposit, a reservation or the like, and no sale"}
	noteNamesakes = upload.Note{
		Code:    "namesakes",
		Message: "The row has no barcode, SKU or tag, and several products have its name",
		Fix:     "Give the products different names, or a SKU at the till, and import the file again.",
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
	noteUnknownFlag = upload.Note{
		Code:    "unknown_flag",
		Message: "The till's code for the kind of row is not known, so the row counts as a sale",
	}
	noteNoThousands = upload.Note{
		Code:    "no_thousands",
		Message: "The mark in the quantity was read as a decimal mark",
		Fix:     "If it stands for thousands, write the number without it.",
	}
	noteDiffers = upload.Note{
		Code:    "receipt_differs",
		Message: "The receipt was taken before with other items, which stay as they are",
		Fix:     "To take this file's instead, undo the earlier import.",
	}
	noteTotalGone = upload.Note{
		Code:    "total_gone",
		Message: "The day's earlier summary had a product that this one lacks, so its sales are taken back",
		Fix:     "If this file is only a part of the day's summary, give --summary merge.",
	}
	noteSummaryMerged = upload.Note{
		Code:    "summary_merged",
		Message: "The day's earlier summary had only other products, so both count",
		Fix:     "If this file takes its place, give --summary replace.",
	}
	noteUnclearTime = upload.Note{
		Code:    "unclear_time",
		Message: "The date is unclear, so the sale may claim an item that left its shelf later",
		Fix:     "Write it like 2026-04-28 13:34.",
	}
)
