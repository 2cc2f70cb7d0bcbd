// Package square reads a Square account through its REST API.
package square

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"shelfd/internal/config"
	"shelfd/internal/sales/tills/pos"
)

const (
	apiVersion = "2025-08-20"
	// maxQuantityBytes is Square's own limit.
	maxQuantityBytes = 26
)

// Client is a pos.Client.
type Client struct {
	api      *pos.API
	token    string
	location string
	// zone is the store's, in which export files give their times.
	zone *time.Location
}

// New makes a Client. It sends nothing yet.
func New(till config.Till, zone *time.Location) *Client {
	api := &pos.API{
		Vendor:         "Square",
		Base:           till.Server(),
		Secrets:        []string{string(till.Token)},
		CredentialsFix: "Copy the production access token from Square's Developer Console, and enter it again.",
		PermissionFix: "Check the location, and use a token that may read orders, items, inventory and the merchant's profile, " +
			"such as the application's own access token.",
		Reason: func(body []byte) string { return gjson.GetBytes(body, "errors.0.detail").String() },
	}
	return &Client{api: api, token: string(till.Token), location: till.LocationID(), zone: zone}
}

// Lateness covers the 72 hours for which a register may stay offline.
func (c *Client) Lateness() time.Duration { return 96 * time.Hour }

// reply is an answer that may name errors in spite of its status.
type reply interface{ failure() string }

// page is what every answer has.
type page struct {
	Cursor string `json:"cursor"`
	Errors []struct {
		Code   string `json:"code"`
		Detail string `json:"detail"`
	} `json:"errors"`
}

func (p page) failure() string {
	if len(p.Errors) == 0 {
		return ""
	}
	return p.Errors[0].Code + " " + p.Errors[0].Detail
}

func call[Reply reply](ctx context.Context, c *Client, path string, body []byte) (answer Reply, now time.Time, err error) {
	header := http.Header{"Authorization": {"Bearer " + c.token}, "Square-Version": {apiVersion}}
	err = pos.Patiently(ctx, func() (err error) {
		answer, now, err = pos.Call[Reply](ctx, c.api, pos.Request{Path: path, Header: header, Body: body})
		return err
	})
	if err == nil && answer.failure() != "" {
		err = c.api.Fault(pos.CodeAnswer, answer.failure())
	}
	return answer, now, err
}

func post[Reply reply, Body any](ctx context.Context, c *Client, path string, body Body) (answer Reply, now time.Time, err error) {
	text, err := json.Marshal(body)
	if err != nil {
		return answer, now, err
	}
	return call[Reply](ctx, c, path, text)
}

type locationsReply struct {
	page
	Locations []struct {
		pos.Location
		Status string `json:"status"`
	} `json:"locations"`
}

// Locations lists the active locations.
func (c *Client) Locations(ctx context.Context) ([]pos.Location, error) {
	answer, _, err := call[locationsReply](ctx, c, "/v2/locations", nil)
	var active []pos.Location
	for _, location := range answer.Locations {
		if location.Status != "INACTIVE" {
			active = append(active, location.Location)
		}
	}
	return active, err
}

// count reads a quantity. A weight or a length, such as "0.35", is no count.
func count(quantity string) (n int, whole bool) {
	exact, err := decimal.NewFromString(quantity)
	if err != nil || len(quantity) > maxQuantityBytes || exact.Exponent() > 0 || exact.Exponent() < -maxQuantityBytes {
		return 0, false
	}
	return int(exact.IntPart()), exact.IsInteger() && exact.Abs().LessThan(decimal.New(1, 9))
}
