// Package config reads and checks the TOML file. Its types also carry what is
// set in the browser, so that both sources obey the same rules.
package config

import (
	"net"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata" // a small box may have no zone files

	"golang.org/x/text/currency"
)

// Config is every setting of an appliance.
type Config struct {
	Site    string `toml:"site"`
	DataDir string `toml:"data_dir"`
	Listen  string `toml:"listen"`
	Store
	Devices

	Broker   Broker   `toml:"broker"`
	Archive  Archive  `toml:"archive"`
	Backup   Backup   `toml:"backup"`
	Detector Detector `toml:"detector"`
	Catalog  Catalog  `toml:"catalog"`
	Web      Web      `toml:"web"`
	Lists

	origin origin
}

// Store holds the single settings that the browser may set when the file does not.
type Store struct {
	Name     string `toml:"name,omitempty" json:"name"`
	Currency string `toml:"currency,omitempty" json:"currency"`
	// TimeZone is an IANA name. Empty means the machine's own.
	TimeZone string `toml:"time_zone,omitempty" json:"time_zone"`
	// Region is the radio region of readers that name none.
	Region string `toml:"region,omitempty" json:"region"`
}

// Lists holds the entries that the browser may add to.
type Lists struct {
	Readers      []Reader      `toml:"reader,omitempty" json:"readers"`
	Shelves      []Shelf       `toml:"shelf,omitempty" json:"shelves"`
	Destinations []Destination `toml:"destination,omitempty" json:"destinations"`
	Sources      []Source      `toml:"source,omitempty" json:"sources"`
	Queries      []Query       `toml:"query,omitempty" json:"queries"`
}

// Default is the config of an appliance with no file.
func Default() Config {
	return Config{
		Site:     "store",
		DataDir:  "shelfd-data",
		Listen:   "127.0.0.1:8080",
		Store:    Store{Currency: "USD"},
		Devices:  defaultDevices(),
		Broker:   defaultBroker(),
		Archive:  defaultArchive(),
		Backup:   defaultBackup(),
		Detector: defaultDetector(),
		Catalog:  defaultCatalog(),
		Web:      defaultWeb(),
	}
}

// Check gives the first *Problem in the config, or nil.
func (c Config) Check() error {
	return first(
		checkName("site", c.Site),
		needed("data_dir", c.DataDir, `name a directory, such as "/var/lib/shelfd"`),
		checkListen("listen", c.Listen),
		c.Store.check(),
		c.Devices.check(),
		inTable("broker", c.Broker.check()),
		inTable("archive", c.Archive.check()),
		inTable("backup", c.Backup.check()),
		inTable("detector", c.Detector.check()),
		inTable("catalog", c.Catalog.check()),
		inTable("web", c.Web.check()),
		ReaderList.check(c), ShelfList.check(c), DestinationList.check(c), SourceList.check(c), QueryList.check(c),
	)
}

// Location is the store's time zone.
func (s Store) Location() *time.Location {
	if location, err := time.LoadLocation(s.TimeZone); err == nil && s.TimeZone != "" {
		return location
	}
	return time.Local
}

const maxLabelBytes = 200

func (s Store) check() error {
	if _, err := currency.ParseISO(s.Currency); err != nil || !upperCase.MatchString(s.Currency) {
		return Wrong("currency", "%q is not a currency; use a three-letter code such as USD, EUR or JPY", s.Currency)
	}
	if _, err := time.LoadLocation(s.TimeZone); err != nil {
		return Wrong("time_zone", "%q is not a time zone; use a name such as Asia/Tokyo or America/New_York", s.TimeZone)
	}
	return first(checkLabel("name", s.Name), checkRegion("region", s.Region))
}

var (
	upperCase = regexp.MustCompile(`^[A-Z]+$`)
	// Names end up in topics, paths, metric labels and transaction ids.
	safeName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
)

const maxNameBytes = 64

func checkName(key, name string) error {
	if !safeName.MatchString(name) || len(name) > maxNameBytes {
		return Wrong(key, "%q will not do; use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit", name, maxNameBytes)
	}
	return nil
}

func checkLabel(key, label string) error {
	if len(label) > maxLabelBytes {
		return Wrong(key, "it is %d bytes long; shorten it to %d", len(label), maxLabelBytes)
	}
	return nil
}

func checkListen(key, address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return Wrong(key, `%q is not an address; write host:port, such as "127.0.0.1:8080", or ":8080" for the whole network`, address)
	}
	return nil
}

func needed(key, value, mend string) error {
	if value == "" {
		return Wrong(key, "it is missing; %s", mend)
	}
	return nil
}
