package api

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"shelfd/events"
	"shelfd/internal/httpapi"
	"shelfd/internal/reports"
	"shelfd/internal/tabular"
	"shelfd/web"
)

const (
	usualReportRows = 20
	usualHistory    = 50
	maxHistory      = 1000
)

func (s *Services) reportRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/reports", Role: web.RoleStaff, Handler: s.getReport},
		{Method: http.MethodGet, Path: "/api/v1/reports/{table}.csv", Role: web.RoleStaff, Handler: s.getReportCSV},
		{Method: http.MethodGet, Path: "/api/v1/history", Role: web.RoleStaff, Handler: s.getHistory},
	}
}

func (s *Services) askedReport(r *http.Request, usualRows int) (*reports.Report, error) {
	period, err := reports.ParsePeriod(r.URL.Query().Get("from"), r.URL.Query().Get("to"), s.Reports.Today())
	if err != nil {
		problem := httpapi.Errorf(http.StatusBadRequest, "%v; give from and to as dates such as 2026-03-14", err)
		problem.Code = "bad_period"
		return nil, problem
	}
	limit, err := web.PageLimit(r, usualRows, reports.MaxRows)
	if err != nil {
		return nil, err
	}
	return s.Reports.Report(r.Context(), period, limit)
}

func (s *Services) getReport(w http.ResponseWriter, r *http.Request) error {
	report, err := s.askedReport(r, usualReportRows)
	if err != nil {
		return err
	}
	return httpapi.Write(w, report)
}

func (s *Services) getReportCSV(w http.ResponseWriter, r *http.Request) error {
	name := httpapi.PathValue(r, "table")
	if !slices.Contains(reports.TableNames(), name) {
		return httpapi.Errorf(http.StatusNotFound, "no report is called %.40q; choose one of %s", name, strings.Join(reports.TableNames(), ", "))
	}
	report, err := s.askedReport(r, reports.MaxRows)
	if err != nil {
		return err
	}
	if report.Behind > 0 { // a file cannot say that it is incomplete
		w.Header().Set("Retry-After", "10")
		return httpapi.Errorf(http.StatusServiceUnavailable, "%d events are still being counted; try again in a moment", report.Behind)
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s_%s_%s.csv"`, name, report.From, report.To))
	_ = tabular.WriteCSV(w, report.Table(name)) // the client has gone
	return nil
}

func (s *Services) getHistory(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	tag, product := query.Get("tag"), query.Get("product")
	if (tag == "") == (product == "") {
		return httpapi.Errorf(http.StatusBadRequest, "a history is of one thing; give either tag or product")
	}
	about := reports.TagSubject(tag)
	if product != "" {
		about = reports.ProductSubject(events.ProductKey(product))
	}
	limit, err := web.PageLimit(r, usualHistory, maxHistory)
	before := int64(math.MaxInt64)
	if id := query.Get("before"); err == nil && id != "" {
		before, err = web.SeqOf(r.Context(), s.Store, id)
	}
	if err != nil {
		return err
	}
	history, err := s.Reports.History(r.Context(), about, before, limit)
	if err != nil {
		return err
	}
	return httpapi.Write(w, history)
}
