// Package query tests a source for both its uses: look-ups, and tables in queries.
// The queries themselves are run by the packages below it.
package query

import (
	"cmp"
	"context"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/internal/query/federated"
	"shelfd/web"
)

const sourceTestTimeout = 10 * time.Second

// SourceTester tries a source before or after it is saved.
type SourceTester struct {
	settings *settings.Settings
	joiner   *lookup.Joiner
}

// NewSourceTester makes a SourceTester that finds saved sources in s, and looks up through joiner.
func NewSourceTester(s *settings.Settings, joiner *lookup.Joiner) SourceTester {
	return SourceTester{s, joiner}
}

// SourceTest names a source, and perhaps a product to ask it for.
type SourceTest struct {
	Source  config.Source `json:"source" doc:"A source's settings, saved or not. A name alone means the saved one"`
	Barcode string        `json:"barcode"`
	SKU     string        `json:"sku"`
}

// SourceResult is what a test found.
type SourceResult struct {
	OK      bool              `json:"ok"`
	Tables  []federated.Table `json:"tables,omitempty"`
	Product *events.Product   `json:"product,omitempty" doc:"Left out if the source lacks it"`
	Fault   *fault.Error      `json:"fault,omitempty"`
	TookMS  int64             `json:"took_ms" doc:"The look-up's time"`
}

// Routes serves the test.
func (t SourceTester) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("POST /api/v1/sources/test", web.RoleAdmin,
			"Connect to a source, list its tables and try one look-up", httpapi.BodyOnly(t.test)),
	}
}

func (t SourceTester) test(ctx context.Context, test SourceTest) (SourceResult, error) {
	source, err := t.complete(test.Source)
	if err != nil {
		return SourceResult{}, err
	}
	key, err := test.key()
	if err != nil {
		return SourceResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, sourceTestTimeout)
	defer cancel()
	result, err := t.try(ctx, source, key)
	result.OK = err == nil
	result.Fault = fault.From(err)
	if result.OK || result.Fault.Kind == fault.Remote {
		return result, nil
	}
	return SourceResult{}, err
}

// complete fills a source in from the saved one of its name, whose secrets go to no other address.
func (t SourceTester) complete(source config.Source) (config.Source, error) {
	saved, found := settings.Find(t.settings, config.SourceList, source.Name)
	if found && source.URL == "" {
		return saved, nil
	}
	source, err := config.SourceList.KeepSecrets(t.settings.Current().Lists, source)
	if err != nil {
		return source, err
	}
	alone := config.Default()
	alone.Sources = []config.Source{source}
	return source, alone.Check()
}

func (t SourceTest) key() (events.ProductKey, error) {
	switch {
	case t.Barcode != "":
		gtin, err := epc.GTIN(t.Barcode)
		if err != nil {
			return "", fault.New(fault.Unusable, "", "%w", err).WithField("barcode").
				WithFix("copy the digits under the barcode")
		}
		return events.ProductKey(gtin), nil
	case t.SKU != "":
		return events.SKUKey(t.SKU), nil
	}
	return "", nil
}

func (t SourceTester) try(ctx context.Context, source config.Source, key events.ProductKey) (SourceResult, error) {
	var result SourceResult
	var tablesErr, lookUpErr error
	if source.IsDatabase() {
		result.Tables, tablesErr = federated.Describe(ctx, source)
	}
	// Tried even after a failure, because the source's status follows its look-ups.
	if source.LooksUp() {
		start := time.Now()
		result.Product, lookUpErr = t.joiner.Try(ctx, source, key)
		result.TookMS = time.Since(start).Milliseconds()
	}
	return result, cmp.Or(tablesErr, lookUpErr)
}
