package httpapi

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
	"shelfd/web"
)

type paging struct {
	Limit int `query:"limit" default:"10" minimum:"1" maximum:"50"`
}

type planInput struct {
	paging
	Shelf  string `path:"id"`
	DryRun bool   `query:"dry_run"`
	Body   struct {
		Quantity int `json:"quantity"`
	}
}

func serve(t *testing.T, log *slog.Logger, method, target, body string) *httptest.ResponseRecorder {
	t.Helper()
	echo := func(_ context.Context, in planInput) (planInput, error) {
		switch in.Shelf {
		case "broken":
			return in, errors.New("the disk is on fire")
		case "absent":
			return in, fault.New(fault.NotFound, "no_shelf", "no such shelf").WithFix("add it")
		}
		return in, nil
	}
	routes := WebRoutes([]Route{JSON("PUT /api/v1/plans/{id}", web.RoleStaff, "Set a plan", echo)})
	server, err := web.New(web.Options{Demo: true, Log: log, Routes: routes})
	require.NoError(t, err)
	answer := httptest.NewRecorder()
	server.Local().ServeHTTP(answer, httptest.NewRequest(method, "/api/v1/"+target, strings.NewReader(body)))
	return answer
}

func TestInputsAreReadOrRefusedByName(t *testing.T) {
	for _, c := range []struct {
		target, body string
		status       int
		says         string
	}{
		{"plans/a%2Fb", `{"quantity":2}`, 200, `{"Limit":10,"Shelf":"a/b","DryRun":false,"Body":{"quantity":2}}`},
		{"plans/a?limit=50&dry_run", `{}`, 200, `"Limit":50,"Shelf":"a","DryRun":true`},
		{"plans/a?limit=51", `{}`, 400, `"code":"invalid","field":"limit"`},
		{"plans/a?dry_run=perhaps", `{}`, 400, `"field":"dry_run"`},
		{"plans/a", `{"quantity":"2"}`, 400, `"field":"quantity"`},
		{"plans/a", `{"colour":1}`, 400, `unknown field`},
		{"plans/a", `{}{}`, 400, `more follows`},
		{"plans/a", strings.Repeat(" ", MaxBodyBytes+1), 413, `smaller parts`},
		{"plans/absent", `{}`, 404, `"detail":"no such shelf; add it","code":"no_shelf"`},
	} {
		var log bytes.Buffer
		answer := serve(t, slog.New(slog.NewTextHandler(&log, nil)), http.MethodPut, c.target, c.body)
		require.Equal(t, c.status, answer.Code, c.target)
		require.Contains(t, answer.Body.String(), c.says)
		require.Empty(t, log.String())
	}
}

func TestAFaultOfTheBoxIsLoggedWithoutTheQuery(t *testing.T) {
	var log bytes.Buffer
	answer := serve(t, slog.New(slog.NewTextHandler(&log, nil)), http.MethodPut, "plans/broken?token=hush", `{}`)
	require.Equal(t, http.StatusInternalServerError, answer.Code)
	require.Contains(t, log.String(), `path=/api/v1/plans/broken error="the disk is on fire"`)
	require.NotContains(t, log.String(), "hush")
}

func TestTheDocumentComesFromTheTypes(t *testing.T) {
	document := serve(t, nil, http.MethodGet, "openapi.json", "").Body.String()
	require.Contains(t, document, `{"in":"query","name":"limit","schema":{"default":10,"format":"int64","maximum":50,"minimum":1`)
	require.Contains(t, document, `"quantity":{"format":"int64","type":"integer"}`)
	require.Contains(t, document, `"x-role":"staff"`)
}
