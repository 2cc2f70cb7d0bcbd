package shelves

import (
	"context"
	"errors"
	"slices"

	"shelfd/events"
	"shelfd/internal/fault"
)

// SetCount takes a person's count of one product, for a scale or for stock that is unconfirmed.
func (s *Service) SetCount(ctx context.Context, id string, product events.ProductKey, quantity int) error {
	if quantity < 0 || quantity > maxPlanQuantity {
		return refuse("quantity must be from 0 to %d", maxPlanQuantity)
	}
	shelf, err := s.Shelf(ctx, id)
	if err != nil {
		return err
	}
	nameless := func(line Stock) bool { return line.Product.Key == "" }
	if product == "" && !slices.ContainsFunc(shelf.Stock, nameless) {
		product = shelf.weighs
	}
	err = s.pipeline.SetCount(ctx, id, append(s.views.aliases(product), product), quantity)
	switch {
	case errors.Is(err, events.ErrShelfUnseen):
		return fault.New(fault.Conflict, "count_unseen", "this shelf cannot be seen just now").
			WithFix("mend its reader or end its test; press on a scale, so that it sends its weight")
	case errors.Is(err, events.ErrNoItemWeight):
		return fault.New(fault.Conflict, "count_no_weight", "the scale does not know what one item weighs").
			WithFix("lift one item and put it back, or enter its weight in the shelf's settings")
	case errors.Is(err, events.ErrCountTooHigh):
		return fault.New(fault.Conflict, "count_too_high", "the reader has not heard of so many").
			WithFix("lift each item and put it back, so that its tag is read")
	case errors.Is(err, events.ErrCountTooLow):
		return fault.New(fault.Conflict, "count_too_low", "the reader has confirmed more than that").
			WithFix("look behind and under the other goods")
	}
	return err
}

type count struct {
	Product  events.ProductKey `json:"product,omitempty" doc:"Leave out for items of no known product or, with none, for the scale"`
	Quantity *int              `json:"quantity" doc:"How many are there. 0 gives an empty scale a new zero"`
}

type countInput struct {
	ID   string `path:"id" doc:"Write a slash as %2F"`
	Body count
}

func (s *Service) putCount(ctx context.Context, in countInput) error {
	if in.Body.Quantity == nil {
		return refuse(`the count has no "quantity"`).WithFix("say how many are on the shelf")
	}
	return s.SetCount(ctx, in.ID, in.Body.Product, *in.Body.Quantity)
}
