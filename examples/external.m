% Serves the rig of external.json with plain commands, from MATLAB or Octave.

% Replace this with your own. It is the cost of a unit mass's step response.
experiment = @(kp, kd) (kp + kd^2) / (2*kp*kd) + 0.01*kp^2 / (2*kd);

while true
    [failed, reply] = system('gaintune ask external.json --json');
    assert(~failed, 'ask failed: %s', reply);
    asked = jsondecode(regexp(reply, '\{.*\}', 'match', 'once'));
    if isfield(asked, 'done')
        break
    end
    cost = experiment(asked.parameters.kp, asked.parameters.kd);
    failed = system(sprintf('gaintune tell external.json %d --cost %.17g', asked.trial, cost));
    assert(~failed, 'tell failed');
end
system('gaintune best external.json');
