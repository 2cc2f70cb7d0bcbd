package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/importer"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/httpapi"
	"shelfd/internal/sales"
	"shelfd/internal/tabular"
	"shelfd/store"
	"shelfd/web"
)

// Catalog is the services around products.
type Catalog struct {
	Importer *importer.Importer
	Pictures *pictures.Service
	Ties     catalog.Ties
	Sales    sales.Intake
	Uploads  *tabular.Spool
}

func (s *Services) catalogRoutes() []web.Route {
	return slices.Concat(s.productRoutes(), s.tieRoutes(), []web.Route{
		catalogRoute(http.MethodPost, "/api/v1/catalog/import", web.RoleStaff, s.importProducts),
		catalogRoute(http.MethodGet, "/api/v1/catalog/import", web.RoleStaff, s.importProgress),
		catalogRoute(http.MethodPost, "/api/v1/sales", web.RoleStaff, s.takeSale),
		catalogRoute(http.MethodPost, "/api/v1/sales/import", web.RoleStaff, importTable(s, s.Catalog.Sales.Import)),
	})
}

func catalogRoute(method, path string, role web.Role, handle httpapi.Handler) web.Route {
	return web.Route{Method: method, Path: path, Role: role, Handler: func(w http.ResponseWriter, r *http.Request) error {
		return catalogProblem(handle(w, r))
	}}
}

// catalogProblem gives a status and a code to the errors that a caller can mend.
func catalogProblem(err error) error {
	problem := func(status int, code, field string) *httpapi.Problem {
		p := httpapi.Errorf(status, "%v", err)
		p.Code, p.Field = code, field
		return p
	}
	if fault, ok := errors.AsType[*tabular.Fault](err); ok {
		p := problem(http.StatusUnprocessableEntity, fault.Code, "")
		p.Choices = fault.Header
		return p
	}
	if invalid, ok := errors.AsType[*catalog.Invalid](err); ok {
		return problem(http.StatusBadRequest, "invalid", invalid.Field)
	}
	switch {
	case errors.Is(err, store.ErrNoProduct):
		return problem(http.StatusNotFound, "no_product", "")
	case errors.Is(err, store.ErrCatalogBusy), errors.Is(err, tabular.ErrSpoolBusy):
		return problem(http.StatusConflict, "import_running", "")
	case errors.Is(err, store.ErrTooManyTies):
		return problem(http.StatusConflict, "too_many_ties", "")
	case errors.Is(err, pictures.ErrNoRoom):
		return problem(http.StatusConflict, "no_room", "")
	case errors.Is(err, pictures.ErrTooLarge):
		return problem(http.StatusRequestEntityTooLarge, "picture_too_large", "")
	case errors.Is(err, pictures.ErrNotPicture):
		return problem(http.StatusUnsupportedMediaType, "not_a_picture", "")
	}
	return err
}

func (s *Services) importProducts(w http.ResponseWriter, r *http.Request) (err error) {
	var request importer.Request
	if request.DeactivateMissing, err = switchParameter(r, "deactivate_missing"); err != nil {
		return err
	}
	switch mark := r.URL.Query().Get("decimal"); mark {
	case "":
	case ".", ",":
		request.Decimal = mark[0]
	default:
		return catalog.Invalidf("decimal", `%.20q is not a decimal mark; give "." or ","`, mark)
	}
	return importTable(s, func(ctx context.Context, file *io.SectionReader, general tabular.Request) (*importer.Report, error) {
		if request.Request = general; !request.DryRun {
			defer s.Catalog.Pictures.Wake()
		}
		return s.Catalog.Importer.Import(ctx, file, request)
	})(w, r)
}

func (s *Services) importProgress(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, s.Catalog.Importer.Progress())
}

func (s *Services) takeSale(w http.ResponseWriter, r *http.Request) error {
	// Whatever else a till sends, such as its customer, is dropped unread.
	receipt, err := httpapi.ReadLoosely[sales.Receipt](w, r)
	if err != nil {
		return err
	}
	outcome, err := s.Catalog.Sales.Take(r.Context(), receipt)
	if err != nil {
		return err
	}
	return httpapi.Write(w, outcome)
}

// importTable makes the handler of a route whose body is a table.
func importTable[Report any](s *Services, load func(context.Context, *io.SectionReader, tabular.Request) (Report, error)) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := tableRequest(r)
		if err != nil {
			return err
		}
		body, err := uploadedFile(r)
		if err != nil {
			return err
		}
		return s.Catalog.Uploads.Hold(body, func(file *io.SectionReader, scratch string) error {
			request.TempDir = scratch
			report, err := load(r.Context(), file, request)
			if err != nil {
				return err
			}
			return httpapi.Write(w, report)
		})
	}
}

// uploadedFile is the body, or the first file of a form.
func uploadedFile(r *http.Request) (io.Reader, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return r.Body, nil
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return nil, catalog.Invalidf("file", "the form holds no file; send one, or send the file itself as the body")
		}
		if part.FileName() != "" {
			return part, nil
		}
	}
}

func tableRequest(r *http.Request) (request tabular.Request, err error) {
	query := r.URL.Query()
	request.Encoding, request.Sheet = query.Get("encoding"), query.Get("sheet")
	if request.DryRun, err = switchParameter(r, "dry_run"); err != nil {
		return request, err
	}
	if query.Get("header_row") == "none" {
		request.HeaderRow = tabular.NoHeader
	} else if request.HeaderRow, err = wholeParameter(r, "header_row", 0, 1, 10_000); err != nil {
		return request, err
	}
	request.Mapping, err = tabular.ParseMapping(query["map"])
	return request, err
}

func switchParameter(r *http.Request, name string) (bool, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return r.URL.Query().Has(name), nil
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, catalog.Invalidf(name, "%s is true or false, not %.20q", name, text)
	}
	return on, nil
}

func wholeParameter(r *http.Request, name string, otherwise, least, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, catalog.Invalidf(name, "%s is a whole number from %d to %d, not %.20q", name, least, most, text)
	}
	return n, nil
}

func catalogPageSize(r *http.Request) (int, error) { return wholeParameter(r, "limit", 100, 1, 1000) }
