package brand

import (
	"context"
	"io"
	"net/http"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the Kiosk page, and kiosks.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/brand", web.RoleDisplay, "The kiosks' logo, colours, wording and media", s.get),
		httpapi.JSON("PUT /api/v1/brand", web.RoleAdmin, "Replace the brand; open kiosks follow", s.put),
		httpapi.JSON("POST /api/v1/brand/preview", web.RoleAdmin,
			"Check a brand, and give it as a kiosk would get it; nothing is stored", httpapi.BodyOnly(s.preview)),
		httpapi.JSON("GET /api/v1/brand/link", web.RoleDisplay, "A product's address in the web shop, and its QR code", s.getLink),
		httpapi.Created("POST /api/v1/brand/media", web.RoleAdmin,
			"Upload a picture, video or font; it is removed after 12 hours unless the brand uses it", s.upload),
		httpapi.Raw("GET /api/v1/brand/media/{name}", web.RoleDisplay, "One of the brand's files; takes Range", "*/*", s.serve),
	}
}

func (s *Service) get(context.Context, httpapi.None) (Look, error) { return s.current.Load().look, nil }

type change struct {
	Brand    *Brand `json:"brand" doc:"{} returns to shelfd's own look"`
	Replaces string `json:"replaces,omitempty" doc:"The version that was edited. If that has changed, the answer is 409"`
}

func (s *Service) put(ctx context.Context, in httpapi.Body[change]) (Look, error) {
	b := in.Body.Brand
	if b == nil {
		return Look{}, fault.InvalidField("brand", `the body has no "brand"`).WithFix(`send "brand": {} to remove it`)
	}
	if err := b.Check(); err != nil {
		return Look{}, err
	}
	if err := s.save(ctx, *b, in.Body.Replaces); err != nil {
		return Look{}, err
	}
	return s.current.Load().look, nil
}

type draft struct {
	Brand   Brand             `json:"brand"`
	Product events.ProductKey `json:"product,omitempty" doc:"The product whose link to give"`
}

type previewed struct {
	Look       Look  `json:"look"`
	Link       Link  `json:"link"`
	MediaBytes int64 `json:"media_bytes"`
	RoomBytes  int64 `json:"room_bytes" doc:"The most that media_bytes may be"`
}

func (s *Service) preview(ctx context.Context, d draft) (previewed, error) {
	if err := d.Brand.Check(); err != nil {
		return previewed{}, err
	}
	size, err := s.measure(d.Brand)
	if err != nil {
		return previewed{}, err
	}
	prepared, err := prepare(d.Brand)
	if err != nil {
		return previewed{}, err
	}
	link, err := s.link(ctx, d.Brand.Link, d.Product)
	return previewed{prepared.look, link, size, s.room}, err
}

type linkInput struct {
	Product events.ProductKey `query:"product" doc:"A product's key"`
}

func (s *Service) getLink(ctx context.Context, in linkInput) (Link, error) {
	return s.link(ctx, s.Current().Link, in.Product)
}

func (s *Service) link(ctx context.Context, template string, key events.ProductKey) (Link, error) {
	if template == "" || key == "" {
		return Link{}, nil
	}
	found, err := s.catalog.Describe(ctx, []events.ProductKey{key})
	// What the catalogue does not know, or no longer sells, is unlikely to have a page.
	if err != nil || found[key].Name == "" || found[key].Inactive {
		return Link{}, err
	}
	return linkTo(template, found[key])
}

type uploadInput struct {
	HTTP httpapi.HTTP
	Body io.Reader
}

func (s *Service) upload(ctx context.Context, in uploadInput) (Upload, error) {
	return s.addMedia(ctx, in.Body, in.HTTP.Request.ContentLength)
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request, in httpapi.Name) error {
	name := MediaName(in.Name)
	content, err := s.OpenMedia(r.Context(), name)
	if err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Type", name.mediaType())
	// An SVG may hold script. The sandbox keeps it from running, even when its address is opened as a page.
	h.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	// The name is a digest of the bytes.
	h.Set("Cache-Control", "private, max-age=31536000, immutable")
	h.Set("ETag", `"`+in.Name+`"`)
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}
