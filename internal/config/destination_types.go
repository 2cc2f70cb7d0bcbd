package config

import "slices"

// Link names a type of destination.
type Link string

// The links.
const (
	LinkHTTP     Link = "http"
	LinkMQTT     Link = "mqtt"
	LinkPostgres Link = "postgres"
	LinkMySQL    Link = "mysql"
)

// DestinationType is one way to reach a destination. The checks and the editor's form both follow from it.
type DestinationType struct {
	Link    Link     `json:"link"`
	SQL     bool     `json:"sql" doc:"It is a database"`
	Example string   `json:"example" doc:"An address of this type"`
	Schemes []Scheme `json:"schemes"`
}

// Scheme is how an address starts.
type Scheme struct {
	Name string   `json:"name"`
	Keys []string `json:"keys" doc:"The keys that it takes, beyond those of every destination"`
}

// DestinationTypes is the one table from a scheme to its type.
func DestinationTypes() []DestinationType {
	http := []string{"token", "hmac_secret", "format"}
	mqtt := []string{"failover", "home_assistant"}
	tls := []string{"ca_file", "cert_file", "key_file"}
	sql := []string{"commit_group", "statement"}
	return []DestinationType{
		{
			Link: LinkHTTP, Example: "https://hq.example/events",
			Schemes: []Scheme{{"https", slices.Concat(http, tls)}, {"http", http}},
		},
		{
			Link: LinkMQTT, Example: "mqtts://user:pass@host",
			Schemes: []Scheme{{"mqtt", mqtt}, {"mqtts", slices.Concat(mqtt, tls)}},
		},
		{
			Link: LinkPostgres, SQL: true, Example: "postgres://user:pass@host/db",
			Schemes: []Scheme{{"postgres", sql}, {"postgresql", sql}},
		},
		{
			Link: LinkMySQL, SQL: true, Example: "mysql://user:pass@host/db",
			Schemes: []Scheme{{"mysql", sql}, {"mariadb", sql}},
		},
	}
}

// Type is the type that the URL's scheme names. It is zero for an unknown scheme, which Config.Check refuses.
func (d Destination) Type() DestinationType {
	name := d.Address().Scheme
	for _, each := range DestinationTypes() {
		if slices.ContainsFunc(each.Schemes, func(scheme Scheme) bool { return scheme.Name == name }) {
			return each
		}
	}
	return DestinationType{}
}

// schemesWhere names the schemes that pass a test.
func schemesWhere(test func(Scheme) bool) (names []string) {
	for _, each := range DestinationTypes() {
		for _, scheme := range each.Schemes {
			if test(scheme) {
				names = append(names, scheme.Name)
			}
		}
	}
	return names
}
