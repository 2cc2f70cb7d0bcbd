package shelves

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func shoe(style, colour, size string) events.Product {
	return events.Product{
		SKU: style + colour + size, Name: style, Style: strings.ToLower(style), Variant: colour + " / " + size, Category: "Shoes",
		Options: []events.Option{{Name: "Colour", Value: colour}, {Name: "Size", Value: size}},
	}
}

func drawn(grid *Grid) (lines []string) {
	lines = append(lines, grid.Across+" "+strings.Join(grid.Columns, " "))
	for _, row := range grid.Rows {
		line := row.Name
		for _, cell := range row.Cells {
			switch {
			case cell == nil:
				line += " ."
			case cell.Chosen:
				line += fmt.Sprintf(" [%s]", cell.Availability)
			default:
				line += " " + string(cell.Availability)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAKioskShowsAStylesSizesAndSuggestsOtherStyles(t *testing.T) {
	s := newShop(t, desk, events.Roles()...)
	_, err := s.archive.AddProducts(t.Context(),
		shoe("Trail", "Black", "42"), shoe("Trail", "Black", "43"), shoe("Trail", "Black", "44"),
		shoe("Trail", "Red", "41"), shoe("Trail", "Red", "42"), shoe("Road", "Red", "41"), shoe("Road", "Red", "42"))
	require.NoError(t, err)
	s.stock(floor, "sku:TrailBlack42", "held")
	s.stock(floor, "sku:TrailRed41", "a", "b")
	s.stock(floor, "sku:RoadRed41", "c")
	s.stock(floor, "sku:RoadRed42", "d")
	s.stock(stockroom, "sku:TrailBlack43", "e", "f")
	s.stock(display, "sku:TrailBlack44", "demo")
	s.lift(floor, "held")

	all := func(string) bool { return true }
	screen := &kiosk{service: s.Service, audience: Audience{Watches: all, Sees: all}}
	scene, err := screen.look(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"Size 41 42 43 44", "Black . [here] ask out", "Red here out . ."}, drawn(scene.Grid))
	require.Zero(t, scene.Grid.Rows[0].Cells[2].Stockroom, "shoppers are told no quantities")
	require.Len(t, scene.Suggested, 1)
	require.Equal(t, "RoadRed42", scene.Suggested[0].Product.SKU, "another style, once, in the size in hand")

	found, err := s.Locate(t.Context(), "sku:TrailBlack43")
	require.NoError(t, err)
	require.Equal(t, Cell{Product: "sku:TrailBlack43", Availability: Ask, Chosen: true, Stockroom: 2}, *found.Grid.Rows[0].Cells[2])

	s.hear(events.Read{Kind: events.ReadAntennaDown, Antenna: stockroom})
	found, err = s.Locate(t.Context(), "sku:TrailRed41")
	require.NoError(t, err)
	require.Equal(t, "Red [here] ask . .", drawn(found.Grid)[2], "nothing is out while the stockroom cannot be seen")
}

func TestSizesKeepTheirOrderWhereAColourLacksSome(t *testing.T) {
	for want, colours := range map[string][]string{
		"XS S M L XL": {"M L", "XS S M", "L XL"},
		"S M L":       {"S L", "S M L"},
		"9 9,5 10 11": {"10 11", "9", "9,5"},
	} {
		var variants []events.Product
		for colour, sizes := range colours {
			for size := range strings.FieldsSeq(sizes) {
				variants = append(variants, shoe("Trail", fmt.Sprint(colour), size))
			}
		}
		require.Equal(t, want, strings.Join(valuesInOrder(variants, "Size"), " "))
	}
}
