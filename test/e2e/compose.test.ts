import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_TIMEOUT_MS, ROOT, cleanEnvironment, program } from './support/programs.js';

interface ComposeService {
  image?: string;
  command: string[] | null;
  ports?: { host_ip: string }[];
  volumes: { type: string; source: string; target: string; read_only?: boolean }[];
}

/** `config` only reads the file; it needs no container engine. */
function services(env?: NodeJS.ProcessEnv): Record<string, ComposeService> {
  const options = { cwd: ROOT, env: cleanEnvironment(env), encoding: 'utf8' } as const;
  return JSON.parse(execFileSync(program('docker-compose'), ['config', '--format=json'], options)).services;
}

describe('docker-compose.yml', function () {
  this.timeout(INSTALL_TIMEOUT_MS);

  it('pins every image and publishes ports on loopback only', () => {
    const { convert, ...backends } = services();
    assert.equal(convert?.ports, undefined);
    assert.deepEqual(Object.keys(backends).sort(), ['collector', 'grafana', 'jaeger', 'prometheus']);
    for (const { image = '', ports = [] } of Object.values(backends)) {
      assert.match(image, /:v?\d+\.\d+\.\d+$/);
      assert.deepEqual(new Set(ports.map((port) => port.host_ip)), new Set(['127.0.0.1']));
    }
  });

  it('mounts only files that exist, read-only, where the commands look for them', () => {
    for (const { volumes, command } of Object.values(services())) {
      const binds = volumes.filter((volume) => volume.type === 'bind');
      for (const { source, read_only } of binds) assert.ok(existsSync(source) && read_only, source);
      for (const flag of command?.filter((word) => word.startsWith('--config')) ?? []) {
        assert.ok(
          binds.some(({ target }) => flag.endsWith(`=${target}`)),
          flag,
        );
      }
    }
  });

  it("converts the user's input under its own name", () => {
    const { command, volumes } = services({ RETROSPAN_LOGS: '/data/job 17.tar.gz' }).convert!;
    assert.equal(volumes[0]?.source, '/data/job 17.tar.gz');
    assert.deepEqual([join(volumes[0].target), join(command![1]!)], Array(2).fill('/logs/data/job 17.tar.gz'));
  });

  it('runs the Collector and Prometheus at the versions that these tests build', () => {
    const recipes = readFileSync(join(ROOT, 'test/e2e/tools/install.sh'), 'utf8');
    const { collector, prometheus } = services();
    assert.ok(recipes.includes(`builder v${collector?.image?.split(':')[1]}`));
    // Prometheus 3.16.0 is the Go module v0.316.0.
    assert.ok(recipes.includes(`prometheus ${prometheus?.image?.replace(/.*:v(\d)\./, 'v0.$1')}`));
  });
});
