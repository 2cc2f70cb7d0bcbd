package web

func (s *Server) pageRoutes() ([]Route, error) { return nil, nil }
