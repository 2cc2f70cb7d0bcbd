package demo

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/demo/shop"
	"shelfd/internal/query/standing"
)

const (
	anyLoopbackPort = "127.0.0.1:0"
	// missingAfter is far shorter than a real store's, so that a visitor sees a loss.
	missingAfter = 90 * time.Second
	headOffice   = "head-office"
	untidyShelf  = "untidy-shelf"
)

// configure describes the appliance. No config file is read, and no serial port is looked for.
func configure(s *shop.Shop, dir, listen string, readers []config.Reader, office config.URL) (config.Config, error) {
	c := config.Default()
	c.Site = "demo"
	c.Name = "Harbour Mobile"
	c.Currency = shop.Currency
	c.DataDir = filepath.Join(dir, "data")
	c.Listen = listen
	c.Broker.Listen = anyLoopbackPort
	c.SerialPorts = nil
	c.Readers = readers
	c.Detector.MissingAfter.Duration = missingAfter
	c.Destinations = []config.Destination{{Name: headOffice, URL: office, Start: config.StartNow}}
	for _, shelf := range s.Places() {
		antenna := fmt.Sprintf("%s/%d", shelf.Reader, shelf.Antenna)
		entry := config.Shelf{ID: shelf.ID, Name: shelf.Name, Role: shelf.Role, Antennas: []string{antenna}}
		if shelf.Weighed() {
			entry.ItemGrams = shelf.ItemGrams
			entry.Product = string(shelf.Products[0].Key())
		}
		c.Shelves = append(c.Shelves, entry)
	}
	examples, err := standing.Examples()
	if err != nil {
		return c, err
	}
	for _, example := range examples {
		if slices.Contains([]string{"sweep", "losses", untidyShelf, "flaky-reader"}, example.Name) {
			c.Queries = append(c.Queries, config.Query{Name: example.Name, SQL: example.SQL})
		}
	}
	return c, c.Check()
}
