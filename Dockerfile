FROM node:22.20.0-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22.20.0-bookworm-slim
COPY --from=build /build/package.json /opt/retrospan/package.json
COPY --from=build /build/node_modules /opt/retrospan/node_modules
COPY --from=build /build/dist /opt/retrospan/dist
RUN ln -s /opt/retrospan/dist/cli/main.js /usr/local/bin/retrospan
# The image's `node` user. Kubernetes can check runAsNonRoot only against a number.
USER 1000:1000
WORKDIR /home/node
ENTRYPOINT ["retrospan"]
CMD ["--help"]
