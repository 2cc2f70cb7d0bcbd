package httpapi

import (
	"context"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"shelfd/events"
	"shelfd/internal/httpapi/reply"
	"shelfd/internal/plumbing/version"
	"shelfd/web"
)

const documentPath = "/api/v1/openapi.json"

// WebRoutes gives routes as the server takes them, and one more that serves their OpenAPI document.
func WebRoutes(routes []Route) []web.Route {
	var all []Route
	// The document is made for each request, because it is rarely asked for and memory is scarce.
	serve := Raw("GET "+documentPath, web.RoleStaff, "This document", "application/json",
		func(w http.ResponseWriter, _ *http.Request, _ None) error {
			return reply.JSON(w, http.StatusOK, document(slices.Concat(all, eventRoutes())))
		})
	all = append(slices.Clone(routes), serve)
	served := make([]web.Route, len(all))
	for i, route := range all {
		served[i] = route.Route
	}
	return served
}

// eventRoutes describes the two routes that package web serves by itself.
func eventRoutes() []Route {
	type filter struct {
		After   string   `query:"after" doc:"An event's id. The answer starts past it, or is 410 if it is no longer kept"`
		Kinds   string   `query:"kind" doc:"Only these kinds, with commas between them"`
		Shelves []string `query:"shelf" doc:"Only these shelves"`
	}
	type pageInput struct {
		filter
		Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
		Order string `query:"order" default:"oldest" enum:"oldest,newest"`
	}
	type eventPage struct {
		Events []events.Event `json:"events"`
		Next   string         `json:"next,omitempty" doc:"The value of after for the next page. Absent at the log's end"`
	}
	type streamInput struct {
		filter
		LastID string `header:"Last-Event-ID" doc:"Stands in for after"`
	}
	var list func(context.Context, pageInput) (eventPage, error)
	var stream func(context.Context, streamInput, func(events.Event) error) error
	return []Route{
		JSON("GET /api/v1/events", web.RoleStaff, "A page of the event log", list),
		Stream("GET /api/v1/events/stream", web.RoleStaff,
			"Each event as it is stored. In async mode, messages named preview carry those not yet stored, with no id", stream),
	}
}

func document(routes []Route) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[events.Time](), reflect.TypeFor[time.Time]())
	api := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "shelfd", Version: version.String()},
		Security: []map[string][]string{{"token": {}}, {"session": {}}},
		Components: &huma.Components{
			Schemas: schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token":   {Type: "http", Scheme: "bearer"},
				"session": {Type: "apiKey", In: "cookie", Name: web.SessionCookie},
			},
		},
	}
	for _, route := range routes {
		if route.summary != "" {
			api.AddOperation(route.operation(schemas))
		}
	}
	for _, schema := range schemas.Map() {
		// A later release may add fields, and a request may leave most out.
		schema.AdditionalProperties = nil
		schema.Required = nil
	}
	return api
}

// schemaName starts with the type's package, because several subjects have a Status.
func schemaName(t reflect.Type, hint string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if t.Name() == "" {
		return name
	}
	return path.Base(t.PkgPath()) + "." + name
}

func (route Route) operation(schemas huma.Registry) *huma.Operation {
	problem := content(schemas, "application/problem+json", reflect.TypeFor[reply.Problem]())
	operation := &huma.Operation{
		Method: route.Method, Path: route.Path, Summary: route.summary,
		Extensions: map[string]any{"x-role": route.Role.String()},
		Responses: map[string]*huma.Response{
			strconv.Itoa(route.status): {
				Description: http.StatusText(route.status),
				Content:     content(schemas, route.contentType, route.output),
			},
			"default": {Description: "A refusal", Content: problem},
		},
	}
	if route.Role == web.RolePublic {
		operation.Security = []map[string][]string{}
	}
	for _, field := range reflect.VisibleFields(route.input) {
		switch place, name := parameterOf(field); {
		case place != "":
			operation.Parameters = append(operation.Parameters, &huma.Param{
				Name: name, In: place, Required: place == "path",
				Description: field.Tag.Get("doc"), Schema: huma.SchemaFromField(schemas, field, name),
			})
		case field.Name == "Body":
			operation.RequestBody = requestBody(schemas, field)
		}
	}
	return operation
}

func requestBody(schemas huma.Registry, field reflect.StructField) *huma.RequestBody {
	body := &huma.RequestBody{Description: field.Tag.Get("doc"), Required: field.Tag.Get("body") != "optional"}
	if field.Type == uploadType {
		body.Content = content(schemas, "application/octet-stream, multipart/form-data", nil)
	} else {
		body.Content = content(schemas, "application/json", field.Type)
	}
	return body
}

// content describes a body. If there are several content types, the Go type belongs to the first.
func content(schemas huma.Registry, contentTypes string, t reflect.Type) map[string]*huma.MediaType {
	if contentTypes == "" {
		return nil
	}
	media := map[string]*huma.MediaType{}
	for i, name := range strings.Split(contentTypes, ", ") {
		media[name] = &huma.MediaType{}
		if i == 0 && t != nil {
			media[name].Schema = schemas.Schema(t, true, "Body")
		}
	}
	return media
}
