package web

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi/reply"
	"shelfd/store"
)

const (
	defaultPage = 100
	maxPage     = 1000
	// maxScanned bounds a filtered page's search, because the log has no index.
	maxScanned   = 10_000
	maxPageBytes = 4 << 20
)

func (s *Server) eventRoutes() []Route {
	return []Route{
		{Method: http.MethodGet, Path: "/api/v1/events", Role: RoleStaff, Handler: s.listEvents},
		{Method: http.MethodGet, Path: "/api/v1/events/stream", Role: RoleStaff, Handler: s.streamEvents, Stream: true},
	}
}

type eventPage struct {
	Events []json.RawMessage `json:"events"`
	// Next is the id of the last event examined, which a filter may have left out.
	Next string `json:"next,omitempty"`
}

// eventFilter lets everything through that it does not name.
type eventFilter struct{ kinds, shelves []string }

func filterOf(query url.Values) eventFilter {
	kinds := strings.FieldsFunc(strings.Join(query["kind"], ","), func(r rune) bool { return r == ',' })
	return eventFilter{kinds, slices.DeleteFunc(query["shelf"], func(id string) bool { return id == "" })}
}

func (f eventFilter) open() bool { return len(f.kinds)+len(f.shelves) == 0 }

func (f eventFilter) passes(kind, shelf string) bool {
	return (len(f.kinds) == 0 || slices.Contains(f.kinds, kind)) && (len(f.shelves) == 0 || slices.Contains(f.shelves, shelf))
}

// PageLimit reads the parameter "limit". A larger one than most gives most.
//
// Deprecated: for shelfd's own use.
func PageLimit(r *http.Request, usual, most int) (int, error) {
	text := r.URL.Query().Get("limit")
	if text == "" {
		return usual, nil
	}
	limit, _ := strconv.ParseUint(text, 10, 64) // zero if it is no number
	if limit == 0 {
		return 0, fault.New(fault.Invalid, "bad_limit", "limit is %.20q", text).
			WithFix("give a number from 1 to %d", most)
	}
	return int(min(limit, uint64(most))), nil
}

// SeqOf gives the seq of an event that a request names, or a problem with status 410.
//
// Deprecated: for shelfd's own use. Call Store.SeqOf.
func SeqOf(ctx context.Context, archive *store.Store, id string) (int64, error) {
	seq, err := archive.SeqOf(ctx, id)
	if errors.Is(err, store.ErrNotKept) {
		return 0, fault.New(fault.Gone, "event_gone", "the event %.40q is no longer kept, or is from another archive", id).
			WithFix("start again without it")
	}
	return seq, err
}

// logReader is Store.After or Store.Before.
type logReader func(ctx context.Context, seq int64, limit int) ([]store.Record, error)

func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	archive := s.options.Store
	limit, err := PageLimit(r, defaultPage, maxPage)
	if err != nil {
		return err
	}
	read := archive.After
	from := int64(0)
	switch order := query.Get("order"); order {
	case "newest":
		read = archive.Before
		from = math.MaxInt64
	case "oldest", "":
	default:
		return fault.New(fault.Invalid, "bad_order", "order is %.20q", order).
			WithFix("use oldest or newest")
	}
	if id := query.Get("after"); id != "" {
		if from, err = SeqOf(r.Context(), archive, id); err != nil {
			return err
		}
	}
	page, err := readPage(r.Context(), read, from, limit, filterOf(query))
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, page)
}

func readPage(ctx context.Context, read logReader, from int64, limit int, filter eventFilter) (eventPage, error) {
	page := eventPage{Events: []json.RawMessage{}}
	step := limit
	size := 0
	if !filter.open() {
		step = max(limit, defaultPage)
	}
	for scanned := 0; scanned < maxScanned; {
		records, err := read(ctx, from, step)
		if err != nil || len(records) == 0 {
			return page, err
		}
		for _, record := range records {
			page.Next = record.ID
			from = record.Seq
			scanned++
			if filter.passes(string(record.Kind), record.Shelf) {
				page.Events = append(page.Events, record.Body)
				size += len(record.Body)
			}
			if len(page.Events) == limit || size >= maxPageBytes {
				return page, nil
			}
		}
	}
	return page, nil
}
