package profiles

import (
	"cmp"
	"errors"
	"fmt"
)

// Inventory is how an LLRP reader, or an R700 that shelfd starts, is told to read.
type Inventory struct {
	// Session is the Gen2 session, 0 to 3. Without one, LLRP uses 0 and an R700's preset 2.
	Session *int `toml:"session"`
	// SearchMode is an Impinj reader's: dual-target (the default) or single-target.
	SearchMode string `toml:"search_mode"`
	// RFMode is the radio mode of an R700's preset. Zero leaves the choice to the reader.
	RFMode int `toml:"rf_mode"`
}

func (i Inventory) validate() error {
	const dual, single = "dual-target", "single-target"
	switch {
	case i.Session != nil && (*i.Session < 0 || *i.Session > 3):
		return fmt.Errorf("inventory.session is %d: choose one from 0 to 3", *i.Session)
	case i.SearchMode == single && (i.Session == nil || *i.Session > 1):
		return errors.New("single-target needs inventory.session 0 or 1: in the others a resting tag answers only once")
	case i.RFMode < 0:
		return fmt.Errorf("inventory.rf_mode is %d: give one of the reader's modes, such as 1210", i.RFMode)
	}
	return oneOf("inventory.search_mode", cmp.Or(i.SearchMode, dual), dual, single)
}
