package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"shelfd/internal/httpapi"
	"shelfd/internal/query/federated"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/query/standing"
	"shelfd/web"
)

type queryList struct {
	Queries []standing.Status `json:"queries"`
}

type exampleList struct {
	Examples []standing.Example `json:"examples"`
}

type queryTrial struct {
	SQL    string `json:"sql"`
	Events int64  `json:"events"`
}

func (s *Services) queryRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodPost, Path: "/api/v1/query", Role: web.RoleAdmin, Handler: s.runQuery},
		{Method: http.MethodGet, Path: "/api/v1/queries", Role: web.RoleAdmin, Handler: s.listQueries},
		{Method: http.MethodGet, Path: "/api/v1/queries/examples", Role: web.RoleAdmin, Handler: listQueryExamples},
		{Method: http.MethodPost, Path: "/api/v1/queries/try", Role: web.RoleAdmin, Handler: s.tryQuery},
		{Method: http.MethodPost, Path: "/api/v1/queries/{name}/resume", Role: web.RoleAdmin, Handler: s.resumeQuery},
	}
}

func (s *Services) runQuery(w http.ResponseWriter, r *http.Request) error {
	request, err := httpapi.Read[federated.Request](w, r)
	if err != nil {
		return err
	}
	answer, err := s.Federated.Query(r.Context(), request)
	if err != nil {
		return queryProblem(err)
	}
	return httpapi.Write(w, answer)
}

func (s *Services) listQueries(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, queryList{s.Standing.Queries()})
}

func listQueryExamples(w http.ResponseWriter, _ *http.Request) error {
	examples, err := standing.Examples()
	if err != nil {
		return err
	}
	return httpapi.Write(w, exampleList{examples})
}

func (s *Services) tryQuery(w http.ResponseWriter, r *http.Request) error {
	request, err := httpapi.Read[queryTrial](w, r)
	if err != nil {
		return err
	}
	trial, err := s.Standing.Try(r.Context(), request.SQL, cmp.Or(request.Events, standing.DefaultTrialEvents))
	if err != nil {
		return queryProblem(err)
	}
	return httpapi.Write(w, trial)
}

func (s *Services) resumeQuery(w http.ResponseWriter, r *http.Request) error {
	return httpapi.NoContent(w, queryProblem(s.Standing.Resume(httpapi.PathValue(r, "name"))))
}

func queryProblem(err error) error {
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		problem := httpapi.Errorf(http.StatusUnprocessableEntity, "%v", err)
		problem.Code, problem.Field = fault.Code, "sql"
		return problem
	}
	if failure, ok := errors.AsType[*federated.SourceError](err); ok {
		problem := httpapi.Errorf(http.StatusBadGateway, "%v", err)
		problem.Code = "source_" + failure.Fault.Code
		return problem
	}
	switch {
	case errors.Is(err, federated.ErrBusy):
		return httpapi.Errorf(http.StatusServiceUnavailable, "%v", err)
	case errors.Is(err, standing.ErrNotFound):
		return httpapi.Errorf(http.StatusNotFound, "%v", err)
	}
	return err
}

// QueryWarnings tells of the standing queries that were stopped.
func (s *Services) QueryWarnings() (warnings []Warning) {
	for _, query := range s.Standing.Queries() {
		if query.State == standing.Stopped {
			warnings = append(warnings, Warning{
				"query_stopped", fmt.Sprintf("The standing query %s was stopped, so it makes no alerts: %s.", query.Name, query.Fault.Message),
				"An administrator can change the query, or resume it.",
			})
		}
	}
	return warnings
}
