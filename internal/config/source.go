package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"shelfd/internal/remotedb"
)

const (
	maxSourceTables  = 100
	maxLookupBytes   = 8 << 10
	maxLookupTimeout = 30 * time.Second
)

// SourceList is the list of sources.
var SourceList = List[Source]{
	Table: "source", Plural: "sources", keyName: "name", limit: 8,
	In: func(l *Lists) *[]Source { return &l.Sources },
}

// Source is a [[source]] entry: a database or web service that knows products.
type Source struct {
	Name string `toml:"name" json:"name"`
	// URL is a database, or a web address that holds a parameter such as {gtin}.
	URL URL `toml:"url" json:"url"`
	// Tables are those that federated queries may read, each as table or schema.table.
	Tables []string `toml:"tables,omitempty" json:"tables,omitempty"`
	// Writable lets an administrator's statements change those tables.
	Writable bool `toml:"writable,omitempty" json:"writable,omitempty"`
	// Isolate has a child process talk to the source.
	Isolate bool `toml:"isolate,omitempty" json:"isolate,omitempty"`
	// Lookup is the SELECT that finds one product in a database.
	Lookup        string   `toml:"lookup,omitempty" json:"lookup,omitempty"`
	LookupTimeout Duration `toml:"lookup_timeout,omitempty" json:"lookup_timeout,omitzero"`
	CacheFor      Duration `toml:"cache_for,omitempty" json:"cache_for,omitzero"`
	// Stock is the SELECT that lists a database's book quantities.
	Stock string `toml:"stock,omitempty" json:"stock,omitempty"`

	// Token is sent to a web service: as a bearer token, or as the value of TokenHeader.
	Token       Secret `toml:"token,omitempty" json:"token,omitempty"`
	TokenHeader string `toml:"token_header,omitempty" json:"token_header,omitempty"`
	// Fields maps a product's fields to paths in a web service's answer.
	Fields map[string]string `toml:"fields,omitempty" json:"fields,omitempty"`
}

// LookupParameters lists the names by which a look-up may ask for a product.
func LookupParameters() []string {
	return []string{"gtin", "gtin13", "gtin12", "gtin8", "barcode", "sku"}
}

var (
	urlParameter = regexp.MustCompile(`\{(\w+)\}`)
	headerName   = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)
)

// Key is the source's name.
func (s Source) Key() string { return s.Name }

func (s Source) credentials() credentials { return credentials{servers: []URL{s.URL}} }

// IsDatabase tells a database from a web service.
func (s Source) IsDatabase() bool { return remotedb.DialectOf(string(s.URL)) != "" }

// LooksUp reports whether the source answers for products.
func (s Source) LooksUp() bool { return s.Lookup != "" || !s.IsDatabase() }

// URLParameters lists the names in braces in a web service's address.
func (s Source) URLParameters() (names []string) {
	for _, match := range urlParameter.FindAllStringSubmatch(string(s.URL), -1) {
		names = append(names, match[1])
	}
	return names
}

func (s Source) check(earlier Config) error {
	if err := s.URL.Check("url", "postgres", "postgresql", "mysql", "mariadb", "https", "http"); err != nil {
		return err
	}
	sameName := func(other Source) bool { return strings.EqualFold(other.Name, s.Name) }
	if slices.ContainsFunc(earlier.Sources, sameName) {
		return Wrong("name", "%q differs from another source's name only in case, which SQL ignores", s.Name).
			WithFix("choose another")
	}
	if err := s.LookupTimeout.checkWithin("lookup_timeout", 0, maxLookupTimeout); err != nil {
		return err
	}
	if err := s.checkStock(earlier); err != nil {
		return err
	}
	if s.IsDatabase() {
		return s.checkDatabase()
	}
	return s.checkService()
}

func (s Source) checkDatabase() error {
	target, err := remotedb.Parse(string(s.URL))
	switch {
	case err != nil:
		return WrongBecause("url", err)
	case s.Token != "" || s.TokenHeader != "":
		return Wrong("token", "only a web service takes a token").WithFix("put a database's password in its url")
	case s.Writable && len(s.Tables) == 0:
		return Wrong("tables", "a writable source has none").WithFix("list the tables that may be written")
	case len(s.Fields) > 0:
		return Wrong("fields", "only a web service takes fields").WithFix("rename a column with AS in the lookup")
	case slices.Contains([]string{"main", "temp", "shelfd"}, strings.ToLower(s.Name)):
		return Wrong("name", "%q already has a meaning in SQL", s.Name).WithFix("choose another, such as erp")
	}
	return cmp.Or(s.checkTables(), s.checkLookup(target.Dialect))
}

func (s Source) checkTables() error {
	if len(s.Tables) > maxSourceTables {
		return Wrong("tables", "there are %d", len(s.Tables)).WithFix("list at most %d", maxSourceTables)
	}
	taken := map[string]bool{}
	for _, table := range s.Tables {
		parts := strings.Split(table, ".")
		if len(parts) > 2 || slices.Contains(parts, "") || len(table) > maxLabelBytes {
			return Wrong("tables", "%q is not a table's name", table).WithFix("write table or schema.table")
		}
		name := strings.ToLower(parts[len(parts)-1])
		if taken[name] {
			return Wrong("tables", "two tables would both appear as %s.%s", s.Name, name).
				WithFix("move one to a source of its own")
		}
		taken[name] = true
	}
	return nil
}

func (s Source) checkLookup(dialect remotedb.Dialect) error {
	if s.Lookup == "" {
		return nil
	}
	if len(s.Lookup) > maxLookupBytes {
		return Wrong("lookup", "it is longer than %d KiB", maxLookupBytes>>10).WithFix("move the work into a view")
	}
	statement, err := dialect.Bind(s.Lookup)
	if err != nil {
		return WrongBecause("lookup", err)
	}
	return checkParameters("lookup", statement.Names, "SELECT name, price FROM products WHERE gtin = :gtin")
}

func (s Source) checkStock(earlier Config) error {
	switch {
	case s.Stock == "":
		return nil
	case !s.IsDatabase():
		return Wrong("stock", "only a database gives book quantities").WithFix("import them from a file")
	case len(s.Stock) > maxLookupBytes:
		return Wrong("stock", "it is longer than %d KiB", maxLookupBytes>>10).WithFix("move the work into a view")
	case slices.ContainsFunc(earlier.Sources, func(other Source) bool { return other.Stock != "" }):
		return Wrong("stock", "another source gives the book quantities").WithFix("keep one of the two")
	}
	return nil
}

func (s Source) checkService() error {
	switch {
	case s.Lookup != "":
		return Wrong("lookup", "a web service takes no SQL").WithFix("put {gtin} in its url")
	case len(s.Tables) > 0:
		return Wrong("tables", "a web service has no tables").WithFix("remove them")
	case s.Writable:
		return Wrong("writable", "only a database can be written").WithFix("remove it")
	case !headerName.MatchString(s.TokenHeader):
		return Wrong("token_header", "%q is not a header's name", s.TokenHeader).
			WithFix("write one such as X-Api-Key")
	}
	return checkParameters("url", s.URLParameters(), "https://shop.example/products/{gtin}")
}

func checkParameters(key string, names []string, example string) error {
	if len(names) == 0 {
		return Wrong(key, "it does not say which product is wanted").WithFix("write it as in %s", example)
	}
	for _, name := range names {
		if !slices.Contains(LookupParameters(), name) {
			return Wrong(key, "%q is not a parameter", name).
				WithFix("use %s", strings.Join(LookupParameters(), ", "))
		}
	}
	return nil
}
