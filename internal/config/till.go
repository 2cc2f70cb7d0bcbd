package config

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// The kinds of till.
const (
	Square  = "square"
	Shopify = "shopify"
)

const shopifyLocationPrefix = "gid://shopify/Location/"

var (
	// shopName finds a Shopify store's name alone, in its own address, or in that of its admin pages.
	shopName = regexp.MustCompile(
		`^(?:https?://)?(?:admin\.shopify\.com/store/([a-z0-9][a-z0-9-]*)(?:[/?].*)?|([a-z0-9][a-z0-9-]*)(?:\.myshopify\.com(?:[/?].*)?)?)$`)
	locationID = regexp.MustCompile(`^[\w-]{1,64}$`)
)

// TillList is the list of tills.
var TillList = List[Till]{
	Table: "till", Plural: "tills", keyName: "name", limit: 8,
	In: func(l *Lists) *[]Till { return &l.Tills },
}

// Till is a [[till]] entry: one location of a Square or Shopify account.
type Till struct {
	Name     string `toml:"name" json:"name"`
	Kind     string `toml:"kind" json:"kind" enum:"square,shopify"`
	Location string `toml:"location" json:"location"`
	// URL replaces the vendor's own address, for a sandbox.
	URL URL `toml:"url,omitempty" json:"url,omitempty"`
	// SalesOnly leaves the catalogue alone.
	SalesOnly bool `toml:"sales_only,omitempty" json:"sales_only,omitempty"`

	// Token is Square's access token, or that of a Shopify app made before 2026.
	Token Secret `toml:"token,omitempty" json:"token,omitempty"`

	// Shop, ClientID and ClientSecret are for Shopify.
	Shop         string `toml:"shop,omitempty" json:"shop,omitempty"`
	ClientID     string `toml:"client_id,omitempty" json:"client_id,omitempty"`
	ClientSecret Secret `toml:"client_secret,omitempty" json:"client_secret,omitempty"`
}

// Key is the till's name.
func (t Till) Key() string { return t.Name }

// Server is the base of the API, with no slash at its end.
func (t Till) Server() string {
	switch {
	case t.URL != "":
		return strings.TrimRight(string(t.URL), "/")
	case t.Kind == Shopify:
		return "https://" + t.shopName() + ".myshopify.com"
	}
	return "https://connect.squareup.com"
}

// LocationID is the location as the vendor's own pages show it.
func (t Till) LocationID() string { return strings.TrimPrefix(t.Location, shopifyLocationPrefix) }

// Place tells the till's location from every other, whatever the entry is called.
func (t Till) Place() string { return t.Kind + "/" + t.LocationID() }

func (t Till) shopName() string {
	parts := shopName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(t.Shop)))
	if parts == nil {
		return ""
	}
	return parts[1] + parts[2]
}

func (t Till) credentials() credentials { return credentials{servers: []URL{URL(t.Server())}} }

func (t Till) check(earlier Config) error {
	return cmp.Or(t.CheckAccount(), t.checkLocation(earlier.Tills))
}

// CheckAccount checks all that it takes to list the account's locations.
func (t Till) CheckAccount() error {
	switch t.Kind {
	case Square:
		return cmp.Or(t.checkURL(), t.checkSquare())
	case Shopify:
		return cmp.Or(t.checkURL(), t.checkShopify())
	}
	return Wrong("kind", "%q is not a kind of till", t.Kind).WithFix("use %q or %q", Square, Shopify)
}

func (t Till) checkURL() error {
	if t.URL == "" {
		return nil
	}
	if err := t.URL.Check("url", "https", "http"); err != nil {
		return err
	}
	address, _ := url.Parse(string(t.URL)) // Check has parsed it
	if address.Hostname() == "" || address.User != nil || strings.ContainsAny(string(t.URL), "?#") {
		return Wrong("url", "%q is not the base of an API", t.URL).
			WithFix("write it like https://connect.squareupsandbox.com, or leave it out")
	}
	return nil
}

func (t Till) checkSquare() error {
	for _, other := range [][2]string{{"shop", t.Shop}, {"client_id", t.ClientID}, {"client_secret", string(t.ClientSecret)}} {
		if other[1] != "" {
			return Wrong(other[0], "it works only with Shopify").WithFix("remove it, or change the kind")
		}
	}
	return checkCredential("token", string(t.Token), "copy the access token from Square's Developer Console")
}

func (t Till) checkShopify() error {
	const fix = "copy it from the app's settings in Shopify's Dev Dashboard"
	switch {
	case t.shopName() == "" && (t.Shop != "" || t.URL == ""):
		return Wrong("shop", "%.80q is not a Shopify store", t.Shop).
			WithFix("give the address that ends in .myshopify.com, which Shopify lists under Settings, Domains").WithReason("till_shop", "")
	case t.Token == "":
		return cmp.Or(checkCredential("client_id", t.ClientID, fix), checkCredential("client_secret", string(t.ClientSecret), fix))
	case t.ClientID != "" || t.ClientSecret != "":
		return Wrong("token", "it is given beside client_id or client_secret").WithFix("remove it, or remove those")
	}
	return checkCredential("token", string(t.Token), "")
}

func checkCredential(key, value, fix string) error {
	if strings.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }) {
		return Wrong(key, "it holds a space or an unusual character").
			WithFix("copy it again, with nothing around it").WithReason("till_miscopied", "")
	}
	return needed(key, value, fix)
}

func (t Till) checkLocation(earlier []Till) error {
	if !locationID.MatchString(t.LocationID()) {
		return Wrong("location", "%.80q is not the id of a location", t.Location).
			WithFix("give the id of this store's location; the Tills page lists them")
	}
	for _, other := range earlier {
		if other.Place() == t.Place() {
			return Wrong("location", "the till %s already follows this location", other.Name).
				WithFix("remove one: an entry covers every register of its location").WithReason("till_followed", other.Name)
		}
	}
	return nil
}
