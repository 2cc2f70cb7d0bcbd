paths:
  /api/v1/query:
    post:
      summary: Run one read-only SELECT over events, products and remote tables
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties:
                sql: {type: string}
                limit: {type: integer, default: 100000, maximum: 100000}
                timeout: {type: string, default: 10s, description: At most 2m}
      responses:
        "200":
          description: The rows, and what each source was sent
          content:
            application/json:
              schema:
                type: object
                properties:
                  columns: {type: array, items: {type: string}}
                  rows: {type: array, items: {type: array, items: {}}}
                  truncated: {type: boolean, description: There were more rows than the limit}
                  sent:
                    type: array
                    items:
                      type: object
                      properties:
                        source: {type: string}
                        sql: {type: string}
                        arguments: {type: array, items: {type: string}}
                        rows: {type: integer}
                        took_ms: {type: integer}
        "422": {description: "The statement is wrong, not allowed, too slow or too large; `code` says which"}
        "502": {description: A source failed or did not answer in time}
        "503": {description: Other queries took every turn}
  /api/v1/queries:
    get:
      summary: How each standing query fares
      responses:
        "200":
          description: The declared queries
          content:
            application/json:
              schema:
                type: object
                properties:
                  queries:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        sql: {type: string}
                        state: {type: string, enum: [running, waiting, stopped]}
                        fault: {$ref: "#/components/schemas/SQLFault"}
                        alerts: {type: integer, description: Since the query last started}
                        last_alert: {type: string, format: date-time}
                        backlog: {type: integer}
  /api/v1/queries/examples:
    get:
      summary: Ready-made standing queries
      description: To switch one on, PUT its `name` and `sql` to /api/v1/settings/queries/{name}.
      responses:
        "200":
          description: The examples
          content:
            application/json:
              schema:
                type: object
                properties:
                  examples:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        title: {type: string}
                        description: {type: string}
                        sql: {type: string}
  /api/v1/queries/try:
    post:
      summary: Replay past events through a standing query, storing nothing
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties:
                sql: {type: string}
                events: {type: integer, default: 10000, maximum: 1000000, description: How many of the latest events to replay}
      responses:
        "200":
          description: What the query would have emitted
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: integer}
                  total: {type: integer}
                  alerts:
                    type: array
                    description: The last 100, oldest first
                    items:
                      type: object
                      properties:
                        time: {type: string, format: date-time}
                        seq: {type: integer, description: The last event before the alert}
                        row: {type: object}
        "422": {description: The query is wrong or would be stopped}
  /api/v1/queries/{name}/resume:
    post:
      summary: Start a stopped standing query again
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "204": {description: It runs}
        "404": {description: No query has the name}
  /api/v1/sources:
    get:
      summary: How each source's look-ups fare
      responses:
        "200":
          description: The declared sources
          content:
            application/json:
              schema:
                type: object
                properties:
                  sources:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        state: {type: string, enum: [idle, up, down]}
                        fault: {$ref: "#/components/schemas/SQLFault"}
                        lookups:
                          type: object
                          description: Counts of found, missed, failed, late, cached and skipped
                          additionalProperties: {type: integer}
  /api/v1/sources/test:
    post:
      summary: Connect to a source, list its tables and try one look-up
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [source]
              properties:
                source: {type: object, description: "A source's settings, saved or not. A name alone means the saved one."}
                barcode: {type: string}
                sku: {type: string}
      responses:
        "200":
          description: The verdict
          content:
            application/json:
              schema:
                type: object
                properties:
                  ok: {type: boolean}
                  fault: {$ref: "#/components/schemas/SQLFault"}
                  product: {type: object, description: Left out if the source lacks it}
                  took_ms: {type: integer}
                  tables:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        columns: {type: array, items: {type: string}}
        "422": {description: "A value is wrong, and `field` names it"}
components:
  schemas:
    SQLFault:
      type: object
      properties:
        code: {type: string}
        message: {type: string}
        mend: {type: string}
