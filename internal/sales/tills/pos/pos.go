// Package pos says what shelfd needs of a point-of-sale service, and makes the requests of every vendor's client.
package pos

import (
	"context"
	"time"

	"shelfd/internal/catalog/importer"
	"shelfd/internal/sales"
)

// Client reads one location of one account. It changes nothing there, and may be used by several goroutines.
// Its errors are those of this package.
type Client interface {
	// Locations lists the account's locations that are in use.
	Locations(context.Context) ([]Location, error)
	// Orders hands take the orders that changed since a time, in the order of their changes. It calls take at least once.
	Orders(ctx context.Context, query Query, take func(Batch) error) error
	// Products hands take everything that the location sells.
	Products(ctx context.Context, take func(importer.Record) error) error
	// Lateness is how long after its time a change may first be listed.
	Lateness() time.Duration
}

// Location is a shop of the account.
type Location struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Query asks for orders.
type Query struct {
	// Since is by the vendor's clock.
	Since time.Time
	// Known reports whether a change has been taken, so that it need not be read.
	Known func(Change) bool
}

// Change is one state of one order.
type Change struct {
	Order string
	// Version tells two changes within one tick of the clock apart, where the vendor can.
	Version int
	Time    time.Time
}

// Batch is some changes, and every receipt of the orders concerned.
type Batch struct {
	Changes  []Change
	Receipts []Receipt
	// Now is the vendor's clock before the orders were read.
	Now time.Time
}

// Receipt has the ID that the vendor's export file gives it, so that it counts once if it comes both ways.
type Receipt struct {
	sales.Receipt
	// Ref is the vendor's own id. It is set if ID may be another receipt's too, or may change.
	Ref string
}
