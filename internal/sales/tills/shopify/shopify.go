// Package shopify reads a Shopify store through its GraphQL Admin API.
//
// Shopify refuses a query that could cost more than 1,000 points, at about one an object, so lists come in small pages.
package shopify

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shelfd/internal/config"
	"shelfd/internal/sales/tills/pos"
)

const (
	graphQLPath = "/admin/api/2026-04/graphql.json"
	pageInfo    = `pageInfo { hasNextPage endCursor }`
)

// Client is a pos.Client.
type Client struct {
	api    *pos.API
	tokens *tokens
	// location is a global id.
	location string
}

// New makes a Client. It sends nothing yet.
func New(till config.Till) *Client {
	api := &pos.API{
		Vendor:  "Shopify",
		Base:    till.Server(),
		Secrets: []string{string(till.Token), string(till.ClientSecret)},
		CredentialsFix: "Copy the client ID and secret again from Shopify's Dev Dashboard. " +
			"The app must be installed on the store, and belong to the same organisation.",
		PermissionFix: "In Shopify's Dev Dashboard, release a version of the app with the scopes " +
			"read_orders, read_products, read_inventory and read_locations, and approve it in the store.",
		Reason: reason,
	}
	return &Client{api: api, tokens: &tokens{api: api, till: till}, location: "gid://shopify/Location/" + till.LocationID()}
}

func reason(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "error_description", "errors.0.message", "errors", "error") {
		if found.Type == gjson.String {
			return found.Str
		}
	}
	return ""
}

// Lateness covers a search index that lags. An order that was rung up offline gets the time of its arrival.
func (c *Client) Lateness() time.Duration { return 2 * time.Hour }

// variables are those of every query.
type variables struct {
	ID     string `json:"id,omitempty"`
	Search string `json:"search,omitempty"`
	After  string `json:"after,omitempty"`
}

type request struct {
	Query     string    `json:"query"`
	Variables variables `json:"variables"`
}

type reply[Data any] struct {
	Data   *Data `json:"data"`
	Errors []struct {
		Message    string `json:"message"`
		Extensions struct {
			Code string `json:"code"`
		} `json:"extensions"`
	} `json:"errors"`
}

// failure finds the errors that GraphQL sends with status 200. An answer with any is not used, as it may lack a part.
func (r reply[Data]) failure(api *pos.API) error {
	if len(r.Errors) > 0 {
		codes := map[string]string{
			"THROTTLED": pos.CodeRateLimit, "ACCESS_DENIED": pos.CodePermission,
			"SHOP_INACTIVE": pos.CodeAccount, "INTERNAL_SERVER_ERROR": pos.CodeBusy,
		}
		return api.Fault(cmp.Or(codes[r.Errors[0].Extensions.Code], pos.CodeAnswer), r.Errors[0].Message)
	}
	if r.Data == nil {
		return api.Fault(pos.CodeAnswer, "the answer is empty")
	}
	return nil
}

type connection[Node any] struct {
	Nodes    []Node
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

func (c connection[Node]) next() string {
	if !c.PageInfo.HasNextPage {
		return ""
	}
	return c.PageInfo.EndCursor
}

// reference is an object of which only the id was asked. A null one has none.
type reference struct{ ID string }

// ask runs a query, and gives Shopify's time with the answer.
func ask[Data any](ctx context.Context, c *Client, query string, given variables) (data Data, now time.Time, err error) {
	body, err := json.Marshal(request{Query: strings.Join(strings.Fields(query), " "), Variables: given})
	if err != nil {
		return data, now, err
	}
	var answer reply[Data]
	send := func(token string) (err error) {
		header := http.Header{"X-Shopify-Access-Token": {token}}
		answer, now, err = pos.Call[reply[Data]](ctx, c.api, pos.Request{Path: graphQLPath, Header: header, Body: body})
		return cmp.Or(err, answer.failure(c.api))
	}
	if err := pos.Patiently(ctx, func() error { return c.tokens.use(ctx, send) }); err != nil {
		return data, now, err
	}
	return *answer.Data, now, nil
}

const locationsQuery = `query Locations($after: String) {
	locations(first: 250, after: $after) { nodes { id name } ` + pageInfo + ` }
}`

// Locations lists the active locations.
func (c *Client) Locations(ctx context.Context) ([]pos.Location, error) {
	var all []pos.Location
	err := c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[struct{ Locations connection[pos.Location] }](ctx, c, locationsQuery, variables{After: cursor})
		for _, location := range data.Locations.Nodes {
			all = append(all, pos.Location{ID: path.Base(location.ID), Name: location.Name})
		}
		return data.Locations.next(), err
	})
	return all, err
}
