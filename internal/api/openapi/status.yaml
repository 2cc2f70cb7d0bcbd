paths:
  /healthz:
    get:
      summary: Answers while the process serves
      security: []
      responses:
        "200": {description: Serving}
  /readyz:
    get:
      summary: Answers 200 while events can be stored
      security: []
      responses:
        "200": {description: Events can be stored}
        "503": {description: The archive refuses commits}
  /metrics:
    get:
      summary: Prometheus metrics
      responses:
        "200": {description: The metrics, content: {text/plain: {schema: {type: string}}}}
  /api/v1/status:
    get:
      summary: The store's name and formats, and any trouble that concerns the whole appliance
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema:
                type: object
                properties:
                  site: {type: string}
                  name: {type: string}
                  version: {type: string}
                  time_zone: {type: string, description: "An IANA name, or empty for the box's own zone"}
                  currency: {type: string}
                  demo: {type: boolean}
                  warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
components:
  schemas:
    Warning:
      type: object
      properties:
        code: {type: string}
        message: {type: string}
        mend: {type: string}
