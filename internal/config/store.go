package config

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"time"
	_ "time/tzdata" // a small box may have no zone files

	"golang.org/x/text/currency"

	"shelfd/internal/plumbing/tomlkey"
)

// Store holds the single settings that the browser may set when the file does not.
// A new one needs only a field here, whose zero value means the default, and its check below.
type Store struct {
	Name     string `toml:"name,omitempty" json:"name"`
	Currency string `toml:"currency,omitempty" json:"currency"`
	// TimeZone is an IANA name. Empty means the machine's own.
	TimeZone string `toml:"time_zone,omitempty" json:"time_zone"`
	// Language is that of notifications, "en" or "ja". Empty means Japanese in Japan's time zone, and English elsewhere.
	Language string `toml:"language,omitempty" json:"language"`
	// Region is the radio region of readers that name none.
	Region string `toml:"region,omitempty" json:"region"`
	// KioskHold is how long a kiosk shows an item that is neither put back nor sold.
	KioskHold Duration `toml:"kiosk_hold,omitempty" json:"kiosk_hold"`
}

// DefaultKioskHold spares the next shopper an item that was carried off.
const DefaultKioskHold = 2 * time.Minute

func defaultStore() Store { return Store{Currency: "USD", KioskHold: Duration{DefaultKioskHold}} }

var upperCase = regexp.MustCompile(`^[A-Z]+$`)

func (s Store) check() error {
	if _, err := currency.ParseISO(s.Currency); err != nil || !upperCase.MatchString(s.Currency) {
		return Wrong("currency", "%q is not a currency", s.Currency).
			WithFix("use a three-letter code such as USD, EUR or JPY")
	}
	if _, err := time.LoadLocation(s.TimeZone); err != nil {
		return Wrong("time_zone", "%q is not a time zone", s.TimeZone).
			WithFix("use a name such as Asia/Tokyo or America/New_York")
	}
	if !slices.Contains([]string{"", "en", "ja"}, s.Language) {
		return Wrong("language", "%.20q is not a language that shelfd writes", s.Language).WithFix(`use "en" or "ja"`)
	}
	return cmp.Or(
		checkLabel("name", s.Name),
		checkLabel("region", s.Region),
		s.KioskHold.checkWithin("kiosk_hold", 10*time.Second, time.Hour),
	)
}

// Location is the store's time zone.
func (s Store) Location() *time.Location {
	if location, err := time.LoadLocation(s.TimeZone); err == nil && s.TimeZone != "" {
		return location
	}
	return time.Local
}

// Speaks is the language in force.
func (s Store) Speaks() string {
	if s.Language == "" && s.TimeZone == "Asia/Tokyo" {
		return "ja"
	}
	return cmp.Or(s.Language, "en")
}

// fields gives each setting by its key.
func (s *Store) fields() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range tomlkey.Fields(reflect.TypeFor[Store]()) {
		fields[tomlkey.Name(field)] = reflect.ValueOf(s).Elem().FieldByIndex(field.Index)
	}
	return fields
}

// DeclaredStoreKeys lists the single settings that the file sets.
func (c Config) DeclaredStoreKeys() []string {
	keys := []string{}
	for key := range c.fields() {
		if c.Declares(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// WithStore gives the config with each of values that is set, and that the file does not declare.
func (c Config) WithStore(values Store) Config {
	fields := c.fields()
	for key, value := range values.fields() {
		if !value.IsZero() && !c.Declares(key) {
			fields[key].Set(value)
		}
	}
	return c
}

// Undeclared gives values less those that the file declares. If one of those differs from the file's, it names its key.
func (c Config) Undeclared(values Store) (rest Store, differing string) {
	declared := c.fields()
	given := values.fields()
	for _, key := range c.DeclaredStoreKeys() {
		if !given[key].IsZero() && !reflect.DeepEqual(given[key].Interface(), declared[key].Interface()) {
			return Store{}, key
		}
		given[key].SetZero()
	}
	return values, ""
}
