package actions

import (
	"context"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/shelves"
)

// watchKiosk follows a kiosk of the action's shelves, whether or not any screen shows it.
func (w *worker) watchKiosk(ctx context.Context) {
	screen := scene{began: w.created, compares: w.wants(config.Compare)}
	audience := shelves.Audience{Watches: w.watches, Chosen: w.action.Shelves}
	tell := func(shown []shelves.Shown, latest time.Time) {
		if o := screen.change(shown, latest, w.service.now()); o != nil && w.wants(config.Trigger(o.Kind)) {
			w.offer(o)
		}
	}
	for running := true; running; running = wait.For(ctx, afterFault) {
		if err := w.service.options.Shelves.WatchShown(ctx, audience, tell); err != nil && ctx.Err() == nil {
			w.service.options.Log.Warn("an action cannot follow the kiosk; trying again", "action", w.action.Name, "error", err)
		}
	}
}

// scene is what an action last heard of its kiosk.
type scene struct {
	// began is zero once anything has been lifted since the action started.
	began time.Time
	// compares is false for an action that knows only lifts. It is told of the latest product alone.
	compares bool
	products []events.ProductKey
}

// change gives the lift, compare or idle that a kiosk's new content amounts to, or nil.
func (s *scene) change(shown []shelves.Shown, latest, now time.Time) *occurrence {
	if !s.compares && len(shown) > 1 {
		shown = shown[len(shown)-1:]
	}
	var keys []events.ProductKey
	var products []events.Product
	for _, each := range shown {
		keys = append(keys, each.Product.Key)
		products = append(products, each.Product)
	}
	before := s.products
	s.products = keys
	switch {
	case slices.Equal(keys, before):
		return nil
	case len(shown) == 0:
		return occurs(config.Idle, now)
	case latest.Before(s.began.Truncate(time.Millisecond)):
		return nil // it was lifted before a restart
	}
	s.began = time.Time{}
	trigger := config.Lift
	if len(shown) > 1 {
		trigger = config.Compare
	}
	o := occurs(trigger, now)
	newest := shown[len(shown)-1]
	o.Shelf = newest.Shelf
	o.Product = &newest.Product
	o.Products = products
	return o
}
