package api

import (
	"errors"
	"net/http"

	"shelfd/internal/forward/twophase"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

const transactionsPath = "/api/v1/transactions"

// CodeAgainstDecision marks the refusal that force overrides.
const CodeAgainstDecision = "against_decision"

// Resolution is the body of a request to end an in-doubt transaction.
type Resolution struct {
	Force bool `json:"force"`
}

// TransactionHistory is the answer of GET /api/v1/transactions/history.
type TransactionHistory struct {
	Actions []twophase.Record `json:"actions"`
}

func (s *Services) transactionRoutes() []web.Route {
	routes := []web.Route{
		{Method: http.MethodGet, Path: transactionsPath, Role: web.RoleAdmin, Handler: s.getTransactions},
		{Method: http.MethodGet, Path: transactionsPath + "/history", Role: web.RoleAdmin, Handler: s.getTransactionHistory},
	}
	for _, action := range []twophase.Action{twophase.Commit, twophase.Rollback, twophase.Forget} {
		routes = append(routes, web.Route{
			Method: http.MethodPost, Path: transactionsPath + "/{id}/" + string(action), Role: web.RoleAdmin, Handler: s.resolveTransaction(action),
		})
	}
	return routes
}

func (s *Services) getTransactions(w http.ResponseWriter, r *http.Request) error {
	survey, err := s.Forwarder.InDoubt(r.Context())
	if err != nil {
		return err
	}
	return httpapi.Write(w, survey)
}

func (s *Services) getTransactionHistory(w http.ResponseWriter, r *http.Request) error {
	actions, err := s.Forwarder.Resolved(r.Context())
	if err != nil {
		return err
	}
	return httpapi.Write(w, TransactionHistory{actions})
}

func (s *Services) resolveTransaction(action twophase.Action) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) (err error) {
		var resolution Resolution
		if r.ContentLength != 0 {
			if resolution, err = httpapi.Read[Resolution](w, r); err != nil {
				return err
			}
		}
		record, err := s.Forwarder.Resolve(r.Context(), httpapi.PathValue(r, "id"), action, resolution.Force)
		if err != nil {
			return transactionProblem(err)
		}
		return httpapi.Write(w, record)
	}
}

func transactionProblem(err error) error {
	problem := httpapi.Errorf(http.StatusConflict, "%v", err)
	switch {
	case errors.Is(err, twophase.ErrNotInDoubt):
		return httpapi.Errorf(http.StatusNotFound, "%v", err)
	case errors.Is(err, twophase.ErrAgainstDecision):
		problem.Code = CodeAgainstDecision
	case errors.Is(err, twophase.ErrStillPrepared):
		problem.Code = "still_prepared"
	default:
		return err
	}
	return problem
}
