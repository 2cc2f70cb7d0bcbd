package api

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"go.yaml.in/yaml/v3"

	"shelfd/internal/httpapi"
	"shelfd/internal/version"
	"shelfd/web"
)

// Each file of openapi describes one subject's routes.
//
//go:embed openapi/*.yaml
var openAPIParts embed.FS

// openAPIObject is a part of the description that is passed on unread.
type openAPIObject map[string]any

// openAPISections maps a path to its methods, or a kind of component to its names.
type openAPISections map[string]map[string]any

type openAPIDocument struct {
	OpenAPI    string            `json:"openapi"`
	Info       map[string]string `json:"info"`
	Security   []openAPIObject   `json:"security"`
	Paths      openAPISections   `json:"paths" yaml:"paths"`
	Components openAPISections   `json:"components" yaml:"components"`
}

func (s *Services) openAPIRoutes() []web.Route {
	return []web.Route{{Method: http.MethodGet, Path: "/api/v1/openapi.json", Role: web.RoleStaff, Handler: s.getOpenAPI}}
}

// getOpenAPI merges the parts for each request, because it is rarely asked for and memory is scarce.
func (s *Services) getOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	document := openAPIDocument{
		OpenAPI: "3.1.0", Info: map[string]string{"title": "shelfd", "version": version.String()},
		Security: []openAPIObject{{"token": []string{}}, {"session": []string{}}},
		Paths:    openAPISections{}, Components: openAPISections{},
	}
	files, _ := fs.Glob(openAPIParts, "openapi/*.yaml") // the pattern is sound
	for _, file := range files {
		if err := document.merge(file); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	for _, route := range s.Routes() {
		document.annotate(route)
	}
	return httpapi.Write(w, document)
}

func (d openAPIDocument) merge(file string) error {
	text, _ := openAPIParts.ReadFile(file) // it was just listed
	var part openAPIDocument
	if err := yaml.Unmarshal(text, &part); err != nil {
		return err
	}
	if err := d.Paths.add(part.Paths); err != nil {
		return err
	}
	return d.Components.add(part.Components)
}

func (all openAPISections) add(more openAPISections) error {
	for section, entries := range more {
		if all[section] == nil {
			all[section] = map[string]any{}
		}
		for name, entry := range entries {
			if _, taken := all[section][name]; taken {
				return fmt.Errorf("%s %s is described twice", section, name)
			}
			all[section][name] = entry
		}
	}
	return nil
}

// annotate adds what every operation has, so that the parts need not repeat it.
func (d openAPIDocument) annotate(route web.Route) {
	operation, described := d.Paths[route.Path][strings.ToLower(route.Method)].(map[string]any)
	if !described {
		return
	}
	operation["x-role"] = route.Role.String()
	if route.Role == web.RolePublic {
		operation["security"] = []openAPIObject{}
	}
	if responses, ok := operation["responses"].(map[string]any); ok && responses["default"] == nil {
		responses["default"] = openAPIObject{"$ref": "#/components/responses/Refusal"}
	}
}
