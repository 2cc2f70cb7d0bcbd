package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/httpapi"
	"shelfd/internal/query/federated"
	"shelfd/web"
)

const sourceTestTime = 10 * time.Second

type sourceList struct {
	Sources []lookup.Status `json:"sources"`
}

// sourceTest names a source, which need not be saved yet, and perhaps a product to ask it for.
type sourceTest struct {
	Source  config.Source `json:"source"`
	Barcode string        `json:"barcode"`
	SKU     string        `json:"sku"`
}

type sourceVerdict struct {
	OK     bool              `json:"ok"`
	Tables []federated.Table `json:"tables,omitempty"`
	lookup.Trial
}

func (s *Services) sourceRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/sources", Role: web.RoleAdmin, Handler: func(w http.ResponseWriter, _ *http.Request) error {
			return httpapi.Write(w, sourceList{s.Join.Sources()})
		}},
		{Method: http.MethodPost, Path: "/api/v1/sources/test", Role: web.RoleAdmin, Handler: s.testSource},
	}
}

func (s *Services) testSource(w http.ResponseWriter, r *http.Request) error {
	test, err := httpapi.Read[sourceTest](w, r)
	if err != nil {
		return err
	}
	source, err := s.sourceToTest(test.Source)
	if err != nil {
		return err
	}
	key, err := test.key()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), sourceTestTime)
	defer cancel()
	verdict, err := trySource(ctx, source, key)
	if err != nil {
		return httpapi.Errorf(http.StatusUnprocessableEntity, "%v", err)
	}
	verdict.OK = verdict.Fault == nil
	return httpapi.Write(w, verdict)
}

// sourceToTest completes a source from the saved one of its name. Its secrets go to no other address.
func (s *Services) sourceToTest(source config.Source) (config.Source, error) {
	if saved, found := settings.Find(s.Settings, config.SourceList, source.Name); found && source.URL == "" {
		return saved, nil
	} else if found && source.URL.String() == saved.URL.String() {
		source = config.KeepSecrets(saved, source)
	}
	alone := config.Default()
	alone.Sources = []config.Source{source}
	return source, alone.Check()
}

func (t sourceTest) key() (events.ProductKey, error) {
	switch {
	case t.Barcode != "":
		gtin, err := epc.GTIN(t.Barcode)
		if err != nil {
			problem := httpapi.Errorf(http.StatusUnprocessableEntity, "%v; copy the digits under the barcode", err)
			problem.Field = "barcode"
			return "", problem
		}
		return events.ProductKey(gtin), nil
	case t.SKU != "":
		return events.SKUKey(t.SKU), nil
	}
	return "", nil
}

func trySource(ctx context.Context, source config.Source, key events.ProductKey) (verdict sourceVerdict, err error) {
	if source.IsDatabase() {
		verdict.Tables, err = federated.Describe(ctx, source)
		if failure, ok := errors.AsType[*federated.SourceError](err); ok {
			verdict.Fault = failure.Fault
			return verdict, nil
		}
	}
	if err == nil && source.LooksUp() {
		verdict.Trial, err = lookup.Try(ctx, source, key)
	}
	return verdict, err
}

// SourceWarnings tells of the sources that fail.
func (s *Services) SourceWarnings() (warnings []Warning) {
	for _, source := range s.Join.Sources() {
		if source.State == lookup.Down {
			// The cause names hosts and users, so it is kept for administrators.
			warnings = append(warnings, Warning{
				"source_down", fmt.Sprintf("The source %s does not answer, so some products have no name.", source.Name),
				"An administrator can test the source to see why.",
			})
		}
	}
	return warnings
}
