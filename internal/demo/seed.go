package demo

import (
	"context"
	"errors"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/app"
	"shelfd/internal/config"
	"shelfd/internal/demo/shop"
	"shelfd/internal/shelves"
	"shelfd/store"
)

// seedArchive runs before the appliance opens, so that its queries and its destination start after the history.
func seedArchive(ctx context.Context, s *shop.Shop, c config.Config) (err error) {
	archive, err := store.Open(c.DataDir, store.Options{Site: c.Site})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	listed := listing{}
	for _, shelf := range s.Shelves {
		for _, product := range shelf.Products {
			listed[product.Key()] = product.Listing()
			if err := addProduct(ctx, archive, product); err != nil {
				return err
			}
		}
	}
	history := playHistory(s, c, time.Now())
	for i := range history.Events {
		listed.join(&history.Events[i])
	}
	return archive.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Append(history.Events), tx.SaveState(history.State))
	})
}

func addProduct(ctx context.Context, archive *store.Store, product *shop.Product) error {
	picture, err := product.Look.Draw()
	if err != nil {
		return err
	}
	ids, err := archive.AddProducts(ctx, product.Listing())
	if err != nil {
		return err
	}
	return archive.SetPicture(ctx, ids[0], store.Picture{MediaType: "image/svg+xml", Bytes: picture})
}

type listing map[events.ProductKey]events.Product

// join fills in an event's products, as the pipeline does for live ones.
func (l listing) join(event *events.Event) {
	if event.Product != nil {
		event.Product = l[event.Product.Key].Summary()
	}
	for i, count := range event.Counts {
		event.Counts[i].Product = l[count.Product.Key].Summary()
	}
	var handled []events.Product
	for i, item := range event.Items {
		handled = append(handled, l[item.Product.Key])
		event.Items[i].Product = handled[i].Summary()
	}
	if event.Kind == events.Interest {
		event.Shared = events.SharedAttributes(handled)
	}
}

func setPlans(ctx context.Context, appliance *app.App, s *shop.Shop) error {
	for _, shelf := range s.Shelves {
		var plan []shelves.PlanLine
		for _, product := range shelf.Products {
			target := shelves.Target{Quantity: product.Full, RefillBelow: product.RefillBelow()}
			plan = append(plan, shelves.PlanLine{Product: product.Key(), Target: target})
		}
		if err := appliance.Shelves.SetPlan(ctx, shelf.ID, plan); err != nil {
			return err
		}
	}
	return nil
}

func keyOfTag(tag string) events.ProductKey { return events.ProductKey(epc.GTINOf(tag)) }

// tagAtTill is empty for weighed goods, which the till knows by their barcode.
func tagAtTill(item shop.Item) string {
	if item.Product.Weighed() {
		return ""
	}
	return item.Tag
}
