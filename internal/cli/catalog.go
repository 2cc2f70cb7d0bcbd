package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"shelfd/internal/catalog"
	"shelfd/internal/httpapi/control"
	"shelfd/store"
)

func catalogCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "catalog", Aliases: []string{"catalogue"}, Short: "Load and list products, and tie tags to them",
	}
	command.AddCommand(
		mayStartStore(catalogImportCommand()), catalogListCommand(), catalogPictureCommand(),
		mayStartStore(tieCommand()), untieCommand(), mayStartStore(importTiesCommand()), listTiesCommand(), unknownTagsCommand(),
	)
	return command
}

func catalogListCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use: "list [WORD...]", Short: "Print every product, or those that match a name, SKU or barcode",
		RunE: func(command *cobra.Command, words []string) error {
			return withAPI(command, func(ctx context.Context, client *control.Client) error {
				header := []string{"ID", "GTIN", "SKU", "NAME", "VARIANT", "PRICE", ""}
				query := url.Values{"q": {strings.Join(words, " ")}, "limit": {"1000"}}
				for {
					page, err := control.Get[catalog.ProductPage](ctx, client, "/api/v1/products?"+query.Encode())
					if err != nil {
						return err
					}
					if err := printRows(command, page.Products, header, productCells); err != nil || page.Next == 0 {
						return err
					}
					header = nil
					query.Set("after", strconv.FormatInt(page.Next, 10))
				}
			})
		},
	})
}

func productCells(e store.Entry) []string {
	var state string
	if e.Inactive {
		state = "inactive"
	}
	price := strings.TrimSpace(e.Price + " " + e.Currency)
	return []string{strconv.FormatInt(e.ID, 10), e.GTIN, e.SKU, e.Name, e.Variant, price, state}
}

func catalogPictureCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "picture ID FILE",
		Short: "Give a product a picture; list shows the ids",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return withFile(command, args[1], func(ctx context.Context, client *control.Client, file io.Reader) error {
				reply, err := client.Stream(ctx, http.MethodPut, "/api/v1/products/"+url.PathEscape(args[0])+"/picture", file)
				if err != nil {
					return err
				}
				fmt.Fprintf(command.OutOrStdout(), "Product %s has its picture.\n", args[0])
				return reply.Close()
			})
		},
	}
}
