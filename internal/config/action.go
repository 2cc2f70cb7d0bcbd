package config

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// The limits of one action.
const (
	maxTriggers      = 64
	maxActionShelves = 1000
	maxHeaders       = 16
	maxLineBytes     = 4 << 10
	maxTemplateBytes = 16 << 10
	maxPerHour       = 100_000
)

// ActionList is the list of actions.
var ActionList = List[Action]{
	Table: "action", Plural: "actions", keyName: "name", limit: 128,
	In: func(l *Lists) *[]Action { return &l.Actions },
}

// Action is an [[action]] entry: when something happens, send something.
type Action struct {
	Name string    `toml:"name" json:"name"`
	On   []Trigger `toml:"on" json:"on"`
	// Shelves are ids. None means all.
	Shelves []string `toml:"shelves,omitempty" json:"shelves,omitempty"`
	// DownFor is how long a reader is down before ReaderStaysDown.
	DownFor Duration `toml:"down_for,omitempty" json:"down_for,omitzero"`

	URL  Receiver `toml:"url" json:"url"`
	Body string   `toml:"body,omitempty" json:"body,omitempty"`
	// Method and Headers are for HTTP, Retain for MQTT, and CAFile for both over TLS.
	Method  string   `toml:"method,omitempty" json:"method,omitempty"`
	Headers []Header `toml:"headers,omitempty" json:"headers,omitempty"`
	Retain  bool     `toml:"retain,omitempty" json:"retain,omitempty"`
	CAFile  string   `toml:"ca_file,omitempty" json:"ca_file,omitempty"`

	ExpiresAfter Duration   `toml:"expires_after,omitempty" json:"expires_after,omitzero"`
	GroupFor     Duration   `toml:"group_for,omitempty" json:"group_for,omitzero"`
	QuietHours   QuietHours `toml:"quiet_hours,omitempty" json:"quiet_hours,omitempty"`
	MaxPerHour   int        `toml:"max_per_hour,omitempty" json:"max_per_hour,omitempty"`
	Off          bool       `toml:"off,omitempty" json:"off,omitempty"`
}

// Key is the action's name.
func (a Action) Key() string { return a.Name }

func (a Action) check(Config) error {
	return cmp.Or(a.checkTriggers(), a.URL.check(), a.checkKeysApply(), a.checkRequest(), a.checkPace())
}

// Check tests an action that may not be saved, and so needs no name yet.
func (a Action) Check() error { return inTable(ActionList.Table, a.check(Config{})) }

func (a Action) checkTriggers() error {
	switch {
	case len(a.On) == 0:
		return Wrong("on", "nothing sets the action off").
			WithFix(`name at least one thing, such as ["picked_up"] or ["alert:sweep"]`).WithReason("no_trigger", "")
	case len(a.On) > maxTriggers:
		return Wrong("on", "it has %d entries", len(a.On)).WithFix("name at most %d", maxTriggers)
	case len(a.Shelves) > maxActionShelves:
		return Wrong("shelves", "it has %d entries", len(a.Shelves)).WithFix("name at most %d, or none for all", maxActionShelves)
	}
	for _, trigger := range a.On {
		if err := trigger.check(); err != nil {
			return err
		}
	}
	for _, shelf := range a.Shelves {
		if err := checkLabel("shelves", shelf); err != nil {
			return err
		}
	}
	return nil
}

// checkKeysApply refuses a key that the scheme would ignore.
func (a Action) checkKeysApply() error {
	for _, key := range []struct {
		name    string
		given   bool
		schemes []string
	}{
		{"method", a.Method != "", []string{"http", "https"}},
		{"headers", len(a.Headers) > 0, []string{"http", "https"}},
		{"retain", a.Retain, []string{"mqtt", "mqtts"}},
		{"ca_file", a.CAFile != "", []string{"https", "mqtts"}},
	} {
		if key.given && !slices.Contains(key.schemes, a.URL.Scheme()) {
			return Wrong(key.name, "it works only with %s://", strings.Join(key.schemes, ":// or ")).
				WithFix("remove it, or change the url")
		}
	}
	return nil
}

func (a Action) checkRequest() error {
	methods := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodGet, http.MethodDelete}
	switch {
	case a.Method != "" && !slices.Contains(methods, a.Method):
		return Wrong("method", "%.20q is not a method", a.Method).WithFix("use one of %s", strings.Join(methods, ", "))
	case a.Method == http.MethodGet && a.Body != "":
		return Wrong("body", "a GET has no body").WithFix("remove it, or use POST").WithReason("body_with_get", "")
	case len(a.Body) > maxTemplateBytes:
		return Wrong("body", "it is %d bytes long", len(a.Body)).WithFix("shorten it to %d", maxTemplateBytes).WithReason("too_long", "")
	case len(a.Headers) > maxHeaders:
		return Wrong("headers", "there are %d", len(a.Headers)).WithFix("give at most %d", maxHeaders)
	}
	for i, header := range a.Headers {
		name, value := header.Split()
		if !httpguts.ValidHeaderFieldName(name) || value == "" || !httpguts.ValidHeaderFieldValue(value) || len(header) > maxLineBytes {
			return Wrong("headers", "number %d is not a header", i+1).
				WithFix(`write each on one line of up to %d bytes, like "X-Api-Key: abc"`, maxLineBytes).WithReason("bad_header", "")
		}
	}
	return nil
}

func (a Action) checkPace() error {
	if a.MaxPerHour < 0 || a.MaxPerHour > maxPerHour {
		return Wrong("max_per_hour", "%d is out of range", a.MaxPerHour).WithFix("choose between 1 and %d", maxPerHour)
	}
	optional := func(key string, length Duration, least time.Duration) error {
		if length.Duration == 0 {
			return nil
		}
		return length.checkWithin(key, least, day)
	}
	return cmp.Or(
		optional("expires_after", a.ExpiresAfter, 100*time.Millisecond),
		optional("group_for", a.GroupFor, 100*time.Millisecond),
		optional("down_for", a.DownFor, time.Second),
		a.QuietHours.check(),
	)
}
