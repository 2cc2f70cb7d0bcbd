// Package tilltest stands in for Square and Shopify on loopback. Its answers follow the vendors' published schemas,
// and hold the customer data that theirs do.
package tilltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// The account's credentials and locations, and the customer of every order.
const (
	Token        = "right-token"
	ClientID     = "right-id"
	ClientSecret = "right-secret"
	HighStreet   = "101"
	Harbour      = "102"
	Customer     = "customer@example.com"
)

// pageSize is small, so that every list has pages.
const pageSize = 2

// object is the vendors' JSON.
type object = map[string]any

// Product is a variant in the till.
type Product struct {
	ID, Name, Variant, SKU, Barcode, Picture string
	Cents, WasCents, Stock                   int
}

// Line is some units of a product.
type Line struct {
	Product  Product
	Quantity int
}

// Step is a sale, or a later change to it. By default it happens now, at HighStreet.
type Step struct {
	Time     time.Time
	Location string
	// Sold and Returned are both filled in for an exchange.
	Sold, Returned []Line
	// Online marks an order from the web shop, which Location has yet to Send.
	Online bool
}

type order struct {
	number    int
	steps     []Step
	updated   []time.Time
	cancelled bool
	sent      time.Time
}

// Service is one account.
type Service struct {
	URL string

	mutex    sync.Mutex
	products []Product
	orders   []*order
	skew     time.Duration
	// trouble, if set, answers in the service's place.
	trouble  func(http.ResponseWriter, *http.Request) (answered bool)
	requests int
	// grants counts Shopify's tokens, of which only the last works.
	grants int
}

func serve(t testing.TB, answer func(*Service, *http.Request, []byte) (status int, body object)) *Service {
	s := &Service{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // half a request is refused below
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.requests++
		w.Header().Set("Date", s.now().Format(http.TimeFormat))
		if s.trouble != nil && s.trouble(w, r) {
			return
		}
		status, reply := answer(s, r, body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // the client has gone
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Service) now() time.Time { return time.Now().Add(s.skew).UTC().Truncate(time.Second) }

func (s *Service) change(edit func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit()
}

// Stock replaces the products.
func (s *Service) Stock(products ...Product) { s.change(func() { s.products = products }) }

// Skip moves the service's clock.
func (s *Service) Skip(by time.Duration) { s.change(func() { s.skew += by }) }

// ExpireTokens ends the tokens that Shopify has granted.
func (s *Service) ExpireTokens() { s.change(func() { s.grants++ }) }

// Trouble lets a function answer first. Nil ends that.
func (s *Service) Trouble(answer func(http.ResponseWriter, *http.Request) (answered bool)) {
	s.change(func() { s.trouble = answer })
}

// Refuse answers every request with a status.
func (s *Service) Refuse(status int) {
	s.Trouble(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		return true
	})
}

// Requests counts the requests so far.
func (s *Service) Requests() (count int) {
	s.change(func() { count = s.requests })
	return count
}

// Open adds an order that reaches the service now, whenever it was rung up. Orders are numbered from 1001.
func (s *Service) Open(sale Step) (number int) {
	s.change(func() {
		number = 1001 + len(s.orders)
		s.orders = append(s.orders, &order{number: number})
		s.add(number, sale)
	})
	return number
}

// Amend adds a refund or an exchange to an order.
func (s *Service) Amend(number int, step Step) { s.change(func() { s.add(number, step) }) }

func (s *Service) add(number int, step Step) {
	if step.Time.IsZero() {
		step.Time = s.now()
	}
	if step.Location == "" {
		step.Location = HighStreet
	}
	o := s.orders[number-1001]
	o.steps = append(o.steps, step)
	o.updated = append(o.updated, s.now())
}

// Send hands over the goods of an online order.
func (s *Service) Send(number int) {
	s.change(func() {
		o := s.orders[number-1001]
		o.sent = s.now()
		o.updated[0] = s.now()
	})
}

func (o *order) waiting() bool { return o.steps[0].Online && o.sent.IsZero() }

// Cancel cancels an order.
func (s *Service) Cancel(number int) {
	s.change(func() {
		o := s.orders[number-1001]
		o.cancelled = true
		o.updated[0] = s.now()
	})
}

// paged gives the page at a cursor, and the next cursor if there is more.
func paged(all []object, cursor string) (page []object, next string) {
	start, _ := strconv.Atoi(cursor) // none is the first page
	start = min(start, len(all))
	end := min(start+pageSize, len(all))
	if end < len(all) {
		next = strconv.Itoa(end)
	}
	return append([]object{}, all[start:end]...), next
}

// changedSince keeps the objects whose time under key is no earlier than since, oldest first.
func changedSince(all []object, key string, since time.Time) []object {
	changed := func(o object) time.Time {
		when, _ := o[key].(time.Time)
		return when
	}
	all = slices.DeleteFunc(all, func(o object) bool { return changed(o).Before(since) })
	slices.SortStableFunc(all, func(a, b object) int { return changed(a).Compare(changed(b)) })
	return all
}
